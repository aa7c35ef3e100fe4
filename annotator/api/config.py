"""The API's settings. The project's settings import this file, so it imports nothing of Django's."""

REST_FRAMEWORK: dict[str, object] = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotator.api.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["annotator.api.bodies.JsonParser"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "annotator.api.bodies.Pages",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "annotator.api.base.error_response",
}

SPECTACULAR_SETTINGS: dict[str, object] = {
    "TITLE": "Radloom API",
    "VERSION": "1",
    "DESCRIPTION": (
        "Send a token as `Authorization: Bearer …`. It sees what its owner sees in the pages, and blinding holds. "
        "Offsets count Unicode code points. A link is `[finding, conclusion]`, as indexes into a report's "
        "`sentences`. On this page, *Try it out* acts as you, with no token."
    ),
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "SCHEMA_PATH_PREFIX": r"/api/v1(/studies/\{study\}(?=/\w))?",
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {
        "AnswerState": "annotator.models.annotations.State",
        "JobState": "annotator.models.jobs.Job.State",
        "Task": "annotator.tasks.base.task_choices",
    },
}
