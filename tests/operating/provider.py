"""An OpenID Connect provider on loopback that signs everyone in as reader-1, in whatever way a test sets."""

import json
import threading
import time
from contextlib import contextmanager
from urllib.parse import unquote_plus, urlencode

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from werkzeug import Request, Response
from werkzeug.serving import make_server
from werkzeug.utils import redirect

CLIENT, SECRET = "radloom", "a secret: 100% + long enough for HMAC"
KEY, OTHER_KEY = (rsa.generate_private_key(65537, 2048) for _ in range(2))


def published(key, **fields):
    algorithm = (
        jwt.algorithms.RSAAlgorithm if isinstance(key, rsa.RSAPrivateKey) else jwt.algorithms.ECAlgorithm
    )
    return algorithm.to_jwk(key.public_key(), as_dict=True) | fields


USUAL = {
    "ahead": 0,
    "accepts": "post",
    "algorithm": "RS256",
    "key": KEY,
    "header": {"kid": "1"},
    "keys": [published(KEY, kid="1")],
    # One that is None is left out.
    "claims": {},
    "reply": {},
}


class Provider:
    def __init__(self, query):
        self.query, self.way, self.nonce, self.url = query, USUAL, None, None

    def discovery(self, request):
        paths = {"authorization_endpoint": "authorize", "token_endpoint": "token", "jwks_uri": "keys"}
        paths["userinfo_endpoint"] = "userinfo"
        return {
            name: f"{self.url}/{path}?{urlencode(self.query)}".rstrip("?") for name, path in paths.items()
        }

    def authorize(self, request):
        assert (
            self.query.items() <= request.args.to_dict().items() and request.args["response_type"] == "code"
        )
        self.nonce = request.args["nonce"]
        return redirect(f"{request.args['redirect_uri']}?code=code&state={request.args['state']}")

    def token(self, request):
        if basic := request.authorization:
            given = "basic", unquote_plus(basic.username), unquote_plus(basic.password)
        else:
            given = "post", request.form["client_id"], request.form["client_secret"]
        if given != (self.way["accepts"], CLIENT, SECRET) or (basic and "client_secret" in request.form):
            return Response('{"error": "invalid_client"}', 401)
        now = int(time.time()) + self.way["ahead"]
        claims = {"nonce": self.nonce, "iat": now, "nbf": now, "exp": now + 300} | self.way["claims"]
        return {"access_token": "access", "id_token": self._signed(claims)} | self.way["reply"]

    def keys(self, request):
        return {"keys": self.way["keys"]}

    def userinfo(self, request):
        return Response(self._signed({}), content_type="application/jwt")

    def _signed(self, claims):
        claims = {"iss": self.url, "aud": CLIENT, "sub": "one", "preferred_username": "reader-1"} | claims
        body = json.dumps({name: value for name, value in claims.items() if value is not None}).encode()
        return jwt.api_jws.encode(body, self.way["key"], self.way["algorithm"], self.way["header"])

    def __call__(self, environ, start_response):
        request = Request(environ)
        reply = getattr(self, request.path[1:], self.discovery)(request)
        if isinstance(reply, dict):
            reply = Response(json.dumps(reply), content_type="application/json")
        return reply(environ, start_response)


@contextmanager
def running(**query):
    """`query` is put on each of its addresses."""
    provider = Provider(query)
    server = make_server("127.0.0.1", 0, provider)
    provider.url = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield provider
    finally:
        server.shutdown()
