"""What a person does on a page, in ways that do not depend on how fast the machine is."""

# Pages tell quick typing from a pause by the times of the key presses, which a busy machine would stretch.
HOLD_TIME = """() => {
    window.timeOfKeys = performance.now();
    Object.defineProperty(KeyboardEvent.prototype, "timeStamp", { configurable: true, get: () => timeOfKeys });
}"""
RELEASE_TIME = "() => delete KeyboardEvent.prototype.timeStamp"


def follow(control):
    """Click, and wait until the next page has run its scripts. Its controls show before they work."""
    with control.page.expect_navigation():
        control.click()


def type_quickly(page, *runs):
    """Type each run of keys in no time at all, with a pause of a second between runs."""
    page.evaluate(HOLD_TIME)
    for run in runs:
        page.keyboard.type(run)
        page.evaluate("timeOfKeys += 1000")
    page.evaluate(RELEASE_TIME)
