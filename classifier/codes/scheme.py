"""A code scheme: the ACR Index's two trees, or any one tree of codes."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any

from classifier.caches import FOOTPRINT_OF_A_CHARACTER
from classifier.codes import acr, icd10, outline, search
from classifier.codes.acr import ANATOMY, PATHOLOGY, TypedCode, too_short
from classifier.codes.scheme_rows import (
    CODE,
    LONGEST_CODE,
    Tree,
    longest_prefix,
    one_line,
    read_rows,
    title_in,
)
from classifier.errors import InputError
from classifier.translation import gettext as _
from classifier.translation import ngettext
from classifier.word_lists import WordLists, installed

__all__ = ["ANATOMY", "CODE", "PATHOLOGY", "Scheme", "TypedCode", "too_short"]


class Scheme:
    """Trees of codes with their titles. A scheme never changes: `with_…` methods return a new one.

    A *whole* code is what a report is given. It has one *node* on each axis. The trees need not
    list a code for it to be legal, since most sites have no copy of the Index.
    """

    def __init__(self, trees: Mapping[str, Tree], *, official: bool) -> None:
        self._trees = trees
        self.official = official
        self.is_acr = CODE not in trees
        self.axes: tuple[str, ...] = acr.AXES if self.is_acr else (CODE,)

    is_icd10 = False
    """Whether this is the built-in ICD-10-CM."""

    @classmethod
    def acr(cls, nodes: Iterable[Mapping[str, Any]] | None = None) -> "Scheme":
        """The ACR scheme with a site's own rows, or else with our unofficial starter outline."""
        if nodes is None:
            return cls(read_rows(outline.rows()), official=False)
        scheme = cls.from_rows(nodes)
        if not scheme.is_acr:
            raise InputError(_("An ACR scheme needs an axis column that says anatomy or pathology."))
        return scheme

    @classmethod
    def icd10(cls) -> "Scheme":
        """ICD-10-CM on one axis: chapters, blocks, categories and subcodes. An answer is a category or below."""
        return _installed_icd10()

    @classmethod
    def from_rows(cls, rows: Iterable[Mapping[str, Any]]) -> "Scheme":
        """A scheme from rows with `code`, `title` and optionally `parent` and `axis`."""
        return cls(read_rows(rows), official=True)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any] | None) -> "Scheme":
        """The reverse of `to_json`. Nothing stored means the starter outline."""
        if not stored:
            return cls.acr()
        trees: dict[str, Tree] = {axis: {} for axis in stored["axes"]}
        for axis, tree in trees.items():
            for node, parent, title in stored["axes"][axis]:
                # A model file brings its own scheme, and a path through a tree that loops would never end.
                follows_parent = node not in tree and (parent is None or parent in tree)
                if not (follows_parent and 0 < len(node) <= LONGEST_CODE):
                    raise InputError(_("The stored scheme is damaged."))
                tree[node] = (parent, title)
        if stored.get("built_in") == icd10.NAME:
            return _Icd10(trees[CODE])
        return Scheme(trees, official=stored["official"])

    def to_json(self) -> dict[str, Any]:
        axes = {axis: [[node, *self._trees[axis][node]] for node in self.nodes(axis)] for axis in self.axes}
        return {"official": self.official, "axes": axes}

    def to_rows(self) -> list[dict[str, str]]:
        """Rows that `from_rows` reads back."""
        rows = []
        for axis in self.axes:
            for node in self.nodes(axis):
                parent, title = self._trees[axis][node]
                place = {"axis": axis} if self.is_acr else {"parent": parent or ""}
                rows.append({"code": node, "title": title, **place})
        return rows

    def with_codes(self, whole_codes: Iterable[str]) -> "Scheme":
        """This scheme with the nodes of those codes added, untitled, where it lacks them."""
        trees = {axis: dict(tree) for axis, tree in self._trees.items()}
        for whole in set(whole_codes):
            for axis, node in self.parts(whole).items():
                self._grow(trees[axis], axis, node)
        return Scheme(trees, official=self.official)

    def with_present_outline(self) -> "Scheme":
        """A copy of an earlier starter outline with the nodes and titles of today's. A site's own titles stay."""
        if self.official or not self.is_acr:
            return self
        former = outline.former_titles()
        new = {
            (axis, node): title
            for (axis, node), title in outline.titles().items()
            if self.title(axis, node) in ("", former.get((axis, node)))
        }
        return self.with_titles(new) if new else self

    def without(self, nodes: Iterable[Sequence[str]]) -> "Scheme":
        """This scheme less those of the (axis, node) pairs that have no title and no child that stays."""
        unwanted = {(axis, node) for axis, node in nodes}
        trees = {axis: dict(tree) for axis, tree in self._trees.items()}
        for axis, tree in trees.items():
            for node in reversed(self.nodes(axis)):
                has_child = any(child in tree for child in self.children(axis, node))
                if (axis, node) in unwanted and not has_child and not self.title(axis, node):
                    del tree[node]
        return Scheme(trees, official=self.official)

    def with_title(self, axis: str, code: str, title: str) -> "Scheme":
        if axis not in self.axes or not (self.has(axis, code) or self.is_legal(axis, code)):
            raise InputError(_no_such_code(axis, code))
        if self.is_acr and len(code) == 1:
            # A macro-area is one thing, whichever axis it is seen from.
            return self.with_titles({(each, code): title for each in self.axes})
        return self.with_titles({(axis, code): title})

    def with_titles(self, titles: Mapping[tuple[str, str], str]) -> "Scheme":
        """`titles` are keyed by axis and node."""
        trees = {axis: dict(tree) for axis, tree in self._trees.items()}
        for (axis, node), title in titles.items():
            self._grow(trees[axis], axis, node)
            parent, _old_title = trees[axis][node]
            trees[axis][node] = (parent, one_line(title))
        return Scheme(trees, official=self.official)

    def _grow(self, tree: Tree, axis: str, node: str) -> None:
        if node not in tree:
            path = self.path(axis, node)
            for parent, step in zip([None, *path], path, strict=False):
                tree.setdefault(step, (parent, ""))

    def parts(self, whole: str) -> dict[str, str]:
        return dict(zip(self.axes, acr.split(whole), strict=True)) if self.is_acr else {CODE: whole}

    def join(self, parts: Mapping[str, str]) -> str:
        return acr.join(parts[ANATOMY], parts[PATHOLOGY]) if self.is_acr else parts[CODE]

    def path(self, axis: str, node: str) -> list[str]:
        """The nodes from the first level down to `node`, which is the last."""
        if self.is_acr:
            return [node[:depth] for depth in range(1, len(node) + 1)]
        tree = self._trees[axis]
        path = [node]
        if node in tree:
            parent, _title = tree[node]
        else:
            parent = longest_prefix(node, tree)
        while parent is not None:
            path.append(parent)
            parent, _title = tree[parent]
        return path[::-1]

    def has(self, axis: str, node: str) -> bool:
        return node in self._trees[axis]

    def nodes(self, axis: str) -> list[str]:
        """Every listed node, each before its children."""
        nodes, waiting = [], self.children(axis, None)[::-1]
        while waiting:
            nodes.append(waiting.pop())
            waiting += self.children(axis, nodes[-1])[::-1]
        return nodes

    def children(self, axis: str, node: str | None = None) -> list[str]:
        return list(self._children[axis].get(node or None, ()))

    def title(self, axis: str, node: str) -> str:
        return title_in(self._trees[axis], node)

    def has_titles(self, axis: str) -> bool:
        return any(title for _parent, title in self._trees[axis].values())

    def parent(self, axis: str, node: str) -> str | None:
        """A node of the first level has none."""
        if not self.has(axis, node):
            return [None, *self.path(axis, node)][-2]
        parent, _title = self._trees[axis][node]
        return parent

    def retitled(self, axis: str) -> set[str]:
        """The nodes whose titles are not those of the built-in ICD-10. Other schemes have none."""
        return set()

    def keywords(self, axis: str, node: str, language: str | None = None) -> list[str]:
        """Words that name a node besides its title, in one language or in all."""
        return search.keywords(self, axis, node, language, installed())

    def label(self, axis: str, node: str) -> str:
        """A node as it stands in a whole code: pathology 0311 is "0x.311", with any anatomy of area 0."""
        return f"{node[0]}x.{node[1:]}" if axis == PATHOLOGY and len(node) > 1 else node

    def name(self, axis: str, node: str) -> str:
        """A node's label and title, as one line."""
        return f"{self.label(axis, node)} {self.title(axis, node)}".strip()

    def least_depth(self, axis: str) -> int:
        """The depth that a code must reach on this axis."""
        return acr.LEAST_DEPTH.get(axis, 1)

    def is_legal(self, axis: str, node: str) -> bool:
        """Whether a report may be given this node."""
        if not self.is_acr:
            return 0 < len(node) <= LONGEST_CODE
        if not acr.DIGITS.fullmatch(node) or len(node) < acr.LEAST_DEPTH[axis]:
            return False
        return len(node) <= acr.GREATEST_DEPTH[axis] or self.has(axis, node)

    def search(
        self,
        axis: str,
        query: str,
        limit: int = 20,
        *,
        within: str | None = None,
        word_lists: WordLists | None = None,
    ) -> list[str]:
        """The nodes that best match digits, the starts of words or a term of the lexicon, optionally below one node.

        A pathology is found with or without its macro-area digit. `word_lists` may bring a study's own lexicon.
        """
        return search.search(self, axis, query, within, word_lists or installed())[:limit]

    def check(self, whole: str) -> str:
        """The code in its standard form. An illegal code is refused, never repaired."""
        try:
            return self._standard(acr.tidy(whole) if self.is_acr else whole)
        except InputError as error:
            reason = str(error)
            raise InputError(f"{reason[0].upper()}{reason[1:]}.") from None

    def read(self, typed: str) -> TypedCode:
        """Read a cell of a file. `problem` is a clause that starts in lower case and has no full stop."""
        codes = self.codes_in(typed)
        if not codes:
            if not typed.strip():
                return TypedCode()
            return TypedCode(problem=_('"{text}" holds no code').format(text=typed.strip()))
        # Further codes are kept unrepaired: the last is often cut off, and "45.7" is then not 45.79.
        principal, others = codes[0], tuple(codes[1:])
        try:
            if not self.is_acr:
                return TypedCode(self._standard(principal), others=others)
            anatomy, pathology = acr.repair(*acr.sides(principal))
            code = self._standard(f"{anatomy}.{pathology}", shown=principal)
        except InputError as error:
            return TypedCode(others=others, problem=str(error))
        return TypedCode(code, repaired=code != principal, others=others)

    def codes_in(self, cell: str) -> list[str]:
        """The codes of a cell, as typed."""
        if self.is_acr:
            return acr.codes_in(cell)
        if " ".join(cell.split()).casefold() in self._spellings:
            return [cell]
        return [code.strip() for code in re.split(r"[,;|\n]", cell) if code.strip()]

    def _standard(self, code: str, shown: str = "") -> str:
        code = " ".join(code.split())
        if not code:
            raise InputError(_("no code was given"))
        if len(code) > LONGEST_CODE:
            problem = ngettext(
                'the code "{start}…" is longer than {count} character',
                'the code "{start}…" is longer than {count} characters',
                LONGEST_CODE,
            )
            raise InputError(problem.format(start=code[:20], count=LONGEST_CODE))
        if not self.is_acr:
            if not code.isprintable():
                raise InputError(_("the code {code} holds a control character").format(code=repr(code)))
            return code if self.has(CODE, code) else self._spellings.get(code.casefold(), code)
        acr.sides(code)
        for axis, node in self.parts(code).items():
            if len(node) < acr.LEAST_DEPTH[axis]:
                problem = _('the code "{code}" needs at least two digits on each side of the dot')
                raise InputError(problem.format(code=code))
            if not self.is_legal(axis, node):
                if axis == ANATOMY:
                    problem = _('the code "{code}" has more anatomy digits than the Index has levels')
                else:
                    problem = _('the code "{code}" has more pathology digits than the Index has levels')
                raise InputError(problem.format(code=shown or code))
        return code

    @cached_property
    def footprint(self) -> int:
        titles = (title for tree in self._trees.values() for _parent, title in tree.values())
        return FOOTPRINT_OF_A_CHARACTER * sum(LONGEST_CODE + len(title) for title in titles)

    @cached_property
    def _children(self) -> dict[str, dict[str | None, list[str]]]:
        children: dict[str, dict[str | None, list[str]]] = {axis: {} for axis in self.axes}
        for axis in self.axes:
            for node, (parent, _title) in sorted(self._trees[axis].items()):
                children[axis].setdefault(parent, []).append(node)
        return children

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {node.casefold(): node for node in self._trees[CODE]}


class _Icd10(Scheme):
    """The installed list, and over it the scheme's `own` nodes: those in use or retitled, with their ancestors.

    Only these are stored. So they keep their places and titles when an update of the list moves or drops them.
    """

    is_icd10 = True

    def __init__(self, own: Tree) -> None:
        super().__init__({CODE: icd10.listing().tree | own}, official=True)
        self._own = own

    def __reduce__(self) -> tuple[Any, ...]:
        return _Icd10, (self._own,)

    def to_json(self) -> dict[str, Any]:
        nodes = sorted(self._own, key=lambda node: self.path(CODE, node))
        rows = [[node, *self._own[node]] for node in nodes]
        return {"official": True, "built_in": icd10.NAME, "axes": {CODE: rows}}

    def _own_with(self, nodes: Iterable[str]) -> Tree:
        own = dict(self._own)
        for node in nodes:
            path = self.path(CODE, node)
            for parent, each in zip([None, *path], path, strict=False):
                own.setdefault(each, (parent, self.title(CODE, each)))
        return own

    def with_codes(self, whole_codes: Iterable[str]) -> Scheme:
        own = self._own_with(set(whole_codes))
        return self if own == self._own else _Icd10(own)

    def without(self, nodes: Iterable[Sequence[str]]) -> Scheme:
        left = super().without(nodes)
        return _Icd10({node: entry for node, entry in self._own.items() if left.has(CODE, node)})

    def with_titles(self, titles: Mapping[tuple[str, str], str]) -> Scheme:
        own = self._own_with(node for _axis, node in titles)
        for (_axis, node), title in titles.items():
            parent, _old_title = own[node]
            own[node] = (parent, one_line(title))
        return _Icd10(own)

    def path(self, axis: str, node: str) -> list[str]:
        if self.has(axis, node):
            return super().path(axis, node)
        parent = icd10.parent_of_unlisted(node, self._trees[axis])
        return [*self.path(axis, parent), node] if parent else [node]

    def retitled(self, axis: str) -> set[str]:
        listed = icd10.listing().tree
        return {
            node for node, (_parent, title) in self._own.items() if title not in ("", title_in(listed, node))
        }

    def least_depth(self, axis: str) -> int:
        return icd10.CATEGORY_DEPTH

    def is_legal(self, axis: str, node: str) -> bool:
        return icd10.CODE.fullmatch(node) is not None

    def codes_in(self, cell: str) -> list[str]:
        return icd10.codes_in(cell)

    def _standard(self, code: str, shown: str = "") -> str:
        if standard := icd10.standard(code):
            return standard
        code = super()._standard(code)
        if icd10.is_range(code):
            problem = _('"{code}" is a range of ICD-10 codes, and an answer needs one category, as in K35')
        else:
            problem = _('"{code}" is not an ICD-10 code, which is a letter and digits, as in K35 or K35.8')
        raise InputError(problem.format(code=code))


@cache
def _installed_icd10() -> Scheme:
    return _Icd10({})


def _no_such_code(axis: str, code: str) -> str:
    if axis == ANATOMY:
        return _('The scheme has no anatomy code "{code}".').format(code=code)
    if axis == PATHOLOGY:
        return _('The scheme has no pathology code "{code}".').format(code=code)
    return _('The scheme has no {axis} code "{code}".').format(axis=axis, code=code)
