"""The entries of any scheme but ACR's, placed in one tree by their indents or their codes."""

from annotator.formats.schemes.entries import Entry, Listing
from classifier.codes.scheme_rows import longest_prefix


def tree_rows(listing: Listing) -> list[dict[str, str]]:
    """Parents are left empty where the codes give the tree by themselves."""
    first: dict[str, Entry] = {}
    parents: dict[str, str] = {}
    path: list[Entry] = []
    for entry in listing.entries:
        while path and path[-1].at >= entry.at:
            path.pop()
        earlier = first.setdefault(entry.code, entry)
        if earlier is entry:
            parents[entry.code] = _parent_by_code(entry.code, first) or (path[-1].code if path else "")
        elif not earlier.title:
            first[entry.code] = entry
        elif entry.title and entry.title.casefold() != earlier.title.casefold():
            listing.unread.append(entry.repeating(earlier))
            continue
        path.append(entry)
    is_flat = len({entry.at for entry in first.values()}) == 1
    if is_flat or all(parents[code] == (longest_prefix(code, first) or "") for code in first):
        parents = dict.fromkeys(first, "")
    return [{"code": code, "title": entry.title, "parent": parents[code]} for code, entry in first.items()]


def _parent_by_code(code: str, entries: dict[str, Entry]) -> str:
    """In an indented list, 1.10 stands beside 1.1 and not under it."""
    parent = longest_prefix(code, entries)
    while parent and entries[parent].at == entries[code].at > 0 and _is_indented_under(parent, entries):
        parent = longest_prefix(parent, entries)
    return parent or ""


def _is_indented_under(code: str, entries: dict[str, Entry]) -> bool:
    parent = longest_prefix(code, entries)
    return parent is not None and entries[parent].at < entries[code].at
