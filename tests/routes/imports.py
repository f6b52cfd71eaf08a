from tests.routes import A

ROUTES = {
    "api-imports": {"post": A},
    "api-preview-again": {"post": A},
    "api-confirm-import": {"post": A},
}
