"""The page and the HTTP API. `app.create_app` puts them together."""
