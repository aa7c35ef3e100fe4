"""A few messages in another language, for tests of what may depend on it and what may not."""

import struct

HEADER = "Content-Type: text/plain; charset=UTF-8\nPlural-Forms: nplurals=2; plural=(n > 1);\n"


def offer_french(settings, folder, domain, messages):
    """The forms of a plural are parted by NUL, in a message and in its translation."""
    path = folder / "fr" / "LC_MESSAGES" / f"{domain}.mo"
    path.parent.mkdir(parents=True)
    path.write_bytes(_compiled({"": HEADER, **messages}))
    settings.LOCALE_PATHS = [folder]
    settings.LANGUAGES = [("en", "English"), ("fr", "French")]


def _compiled(messages):
    """As msgfmt would write them: a head, two tables of lengths and offsets, and the texts."""
    originals = sorted(messages)
    count = len(originals)
    head = struct.pack("<7I", 0x950412DE, 0, count, 28, 28 + 8 * count, 0, 0)
    tables = texts = b""
    for text in [*originals, *(messages[original] for original in originals)]:
        tables += struct.pack("<2I", len(text.encode()), 28 + 16 * count + len(texts))
        texts += text.encode() + b"\0"
    return head + tables + texts
