"""A product's options, and the rules between them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any, Self

Options = Mapping[str, str]


@dataclass(frozen=True)
class Choice:
    """`swatch` has a `color`, or a `url` relative to the server. `data` is the shop's own."""

    name: str
    label: str
    swatch: dict[str, str] | None
    data: Any


@dataclass(frozen=True)
class Group:
    name: str
    label: str
    default: str
    choices: list[Choice]

    @classmethod
    def read(cls, group: Mapping[str, Any]) -> Self:
        choices = [
            Choice(choice["name"], choice["label"], choice.get("swatch"), choice.get("data"))
            for choice in group["choices"]
        ]
        return cls(group["name"], group["label"], group["default"], choices)


@dataclass(frozen=True)
class Rule:
    """Forbids a view in which every listed group has one of its listed choices."""

    exclude: dict[str, list[str]]
    reason: str | None

    def forbids(self, options: Options) -> bool:
        return all(options.get(group) in choices for group, choices in self.exclude.items())


@dataclass(frozen=True)
class Product:
    """What a scene offers. A scene with no product file has no options."""

    title: str | None
    description: str | None
    options: list[Group]
    rules: list[Rule]

    @classmethod
    def read(cls, reply: Mapping[str, Any]) -> Self:
        groups = [Group.read(group) for group in reply["options"]]
        rules = [Rule(rule["exclude"], rule.get("reason")) for rule in reply["rules"]]
        return cls(reply.get("title"), reply.get("description"), groups, rules)

    def complete(self, chosen: Options) -> dict[str, str]:
        """The choice in every group, with defaults for those left out."""
        return {group.name: chosen.get(group.name, group.default) for group in self.options}

    def conflict(self, chosen: Options) -> Rule | None:
        """The first rule that forbids these choices."""
        options = self.complete(chosen)
        return next((rule for rule in self.rules if rule.forbids(options)), None)

    def excluded(self, chosen: Options) -> dict[str, dict[str, Rule]]:
        """By group and choice, the rule that stands in the way of changing just that."""
        found: dict[str, dict[str, Rule]] = {}
        for group in self.options:
            for choice in group.choices:
                if rule := self.conflict({**chosen, group.name: choice.name}):
                    found.setdefault(group.name, {})[choice.name] = rule
        return found

    def combinations(self) -> Iterator[dict[str, str]]:
        """Every set of options that the rules allow."""
        pairs = ([(group.name, choice.name) for choice in group.choices] for group in self.options)
        return (options for options in map(dict, product(*pairs)) if not self.conflict(options))
