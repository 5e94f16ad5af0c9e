"""Everything that the appliance calls may stand behind a private certificate authority that the system trusts."""

import json
import ssl
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
import trustme
from joserfc import jwt
from joserfc.jwk import ECKey, KeySet

from muniment.alerts import Alerts
from muniment.web.single_sign_on import SingleSignOn
from muniment_client import Connection, Unreachable
from muniment_core.backup.bucket import Bucket
from muniment_core.errors import Unauthenticated, Unavailable
from muniment_core.http_client import system_trust
from muniment_core.settings import Settings
from muniment_core.store import Connection as StoreConnection
from muniment_functions.domain.maintenance.health import CheckResult
from muniment_functions.llm.client import ask
from tests.bridge import bridged
from tests.hosts import Agent, Host

KEY = ECKey.generate_key("P-256", {"kid": "only"})
VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "AWS_CA_BUNDLE", "REQUESTS_CA_BUNDLE")


class Service(BaseHTTPRequestHandler):
    """An OpenID issuer, an LLM, a webhook and an empty bucket."""

    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.paths.append(self.path)
        url = self.server.url
        endpoints = {"jwks_uri": url, "authorization_endpoint": url, "token_endpoint": f"{url}/token"}
        completion = {"choices": [{"message": {"content": '{"statements": ["Trusted."]}'}}]}
        body = json.dumps({"issuer": url} | endpoints | KeySet([KEY]).as_dict() | completion)
        if self.path.startswith("/bucket"):
            body = "<ListBucketResult/>"
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


def serving_context(authority):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    return context


@pytest.fixture
def authority(tmp_path, monkeypatch):
    """It is in the file where OpenSSL says that the system's authorities are. No variable names it."""
    authority, file = trustme.CA(), str(tmp_path / "system.pem")
    authority.cert_pem.write_to_path(file)
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)
    paths = ssl.get_default_verify_paths()._replace(cafile=file, openssl_cafile=file, openssl_capath=str(tmp_path))
    monkeypatch.setattr(ssl, "get_default_verify_paths", lambda: paths)
    system_trust.cache_clear()
    yield authority
    system_trust.cache_clear()


@pytest.fixture
def service(authority, request):
    with HTTPServer(("127.0.0.1", 0), Service) as server:
        server.socket = serving_context(getattr(request, "param", authority)).wrap_socket(server.socket, True)
        server.url, server.paths = f"https://127.0.0.1:{server.server_port}", []
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def host(portal, models, tmp_path, service):
    settings = {"oidc_issuer": service.url, "oidc_audience": "muniment", "alert_webhook": f"{service.url}/hook"}
    with Host(portal, tmp_path / "home", models, **settings) as host:
        host.admin.call("configure_llm", endpoints=[{"base_url": service.url, "model": "any"}])
        host.principal("ann")
        host.admin.call("update_principal", principal_id="ann", oidc_subject="1001")
        yield host


def signed_in(host, service):
    claims = {"iss": service.url, "aud": "muniment", "sub": "1001", "exp": int(host.clock.now.timestamp()) + 300}
    return Agent(host, jwt.encode({"alg": "ES256", "kid": KEY.kid}, claims, KEY)).call("whoami")["principal_id"]


def test_an_issuer_an_llm_and_a_webhook_are_trusted(host, service):
    assert signed_in(host, service) == "ann"
    assert host.run(ask, host.home, "List the facts.", "A text.") == ["Trusted."]
    host.run(Alerts(host.appliance.services).update, {"disk": CheckResult("disk", False, "It is full.")})
    with pytest.raises(Unauthenticated, match="id_token"):
        host.run(SingleSignOn(host.appliance.services)._exchange, "https://memory.example", "verifier", "code")
    assert {"/hook", "/token"} <= set(service.paths)


@pytest.mark.parametrize("service", [trustme.CA()], indirect=True)
def test_another_authority_is_not(host, service):
    with pytest.raises(Unavailable, match="could not be fetched"):
        signed_in(host, service)
    with pytest.raises(Unavailable, match="could not be reached"):
        host.run(ask, host.home, "List the facts.", "A text.")
    assert not service.paths


def test_a_bucket_is_trusted(service, tmp_path, monkeypatch):
    aws = {"ACCESS_KEY_ID": "dummy", "SECRET_ACCESS_KEY": "dummy", "EC2_METADATA_DISABLED": "true", "REGION": "fr-par"}
    for name, value in (aws | dict.fromkeys(("CONFIG_FILE", "SHARED_CREDENTIALS_FILE"), tmp_path / "none")).items():
        monkeypatch.setenv(f"AWS_{name}", str(value))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    settings = Settings.of(tmp_path, {"backup_s3_url": "s3://bucket", "backup_s3_endpoint": service.url})
    assert Bucket(settings).backups() == []


def test_a_store_is_trusted(portal, authority):
    async def query():
        async with bridged(serving_context(authority)) as bridge:
            connection = StoreConnection(bridge.url)
            results = await connection.run("RETURN 7")
            await connection.close()
        return results

    assert portal.call(query) == [7]


def test_the_client_trusts_what_openssl_does(service, tmp_path, monkeypatch):
    with Connection(service.url, "token") as connection, pytest.raises(Unreachable, match="not trusted"):
        connection.call("whoami")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "system.pem"))
    with Connection(service.url, "token") as connection:
        assert connection.call("whoami")["issuer"] == service.url
