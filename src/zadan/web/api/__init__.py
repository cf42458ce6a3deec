"""The HTTP API's handlers, and the shapes that they take and give. `web.routes` lists them."""
