// Starts Swagger UI. Its own page does that with an inline script, which the content security policy forbids.

const reference = document.getElementById("reference");

window.SwaggerUIBundle({
  domNode: reference,
  url: reference.dataset.schema,
  // Otherwise it would send the schema's address to an outside validator.
  validatorUrl: null,
  defaultModelsExpandDepth: -1,
  requestInterceptor(request) {
    request.headers["X-CSRFToken"] = reference.dataset.csrf;
    return request;
  },
});
