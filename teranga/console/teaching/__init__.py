"""The pages on which staff teach the bot, give it files and try it."""
