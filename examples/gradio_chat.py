"""A chat in Gradio, with a room for each visitor: `uv run --with gradio examples/gradio_chat.py`."""

import re
import uuid

import gradio as gr

from zadan import Room, ZadanError


def chat(text, history, name, memory):
    name = name if history else uuid.uuid4().hex  # A new visitor, or a cleared chat.
    try:
        with Room(name, "friends", memory=memory, tools=["web_search", "calculator"], db="gradio.db") as room:
            said = "\n\n".join(f"**{reply.author}:** {reply.text}" for reply in room.say(text))
    except ZadanError as error:
        said = str(error)
    # An unseen space keeps tags and pictures as text.
    return re.sub(r"<|!(?=\[)", "\\g<0>\u200b", said), name


name = gr.State()
memory = gr.Radio(["auto", "summary", "buffer", "window:14"], value="auto", label="Memory")
page = gr.ChatInterface(
    chat, additional_inputs=[name, memory], additional_outputs=[name], title="zadan", analytics_enabled=False
)
page.launch(server_name="127.0.0.1")
