"""Agreement on a form."""

from annotator.tasks.nominal import NominalAgreement


class QuestionAgreement(NominalAgreement):
    pass
