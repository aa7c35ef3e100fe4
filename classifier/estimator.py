"""scikit-learn's access to a learner's parameters, without the time that importing it takes."""

from dataclasses import dataclass, fields
from typing import Any, Self

from classifier.errors import InputError
from classifier.translation import gettext as _


@dataclass(eq=False)
class Estimator:
    """A learner whose parameters are the fields of a dataclass. `sklearn.base.clone` can copy it."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **parameters: Any) -> Self:
        if unknown := parameters.keys() - self.get_params().keys():
            message = _("{learner} has no parameter {name}.")
            raise InputError(message.format(learner=type(self).__name__, name=min(unknown)))
        vars(self).update(parameters)
        return self


def check_learner(method: str, learner: Estimator | None) -> None:
    """A learner holds the default method's parameters, which another method would silently ignore."""
    if learner is not None and method != "default":
        message = _('The method "{method}" takes no learner. Leave out one of the two.')
        raise InputError(message.format(method=method))
