"""Staff at work from their own WhatsApp or Telegram: alerts, replies and commands."""
