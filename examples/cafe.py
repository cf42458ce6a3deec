"""Two characters in a café. With no API key, the first run downloads a model."""

from zadan import Character, Room

john = Character("John", "A musician of 24 from Austin. Frank.", aliases=["ジョン"])
emily = Character("Emily", "A cheerful design student of 22.", secret="She is moving to Kyoto.")

with Room("cafe", [john, emily]) as room:
    for message in room.say("Hi everyone!"):
        print(f"{message.author}: {message.text}")
