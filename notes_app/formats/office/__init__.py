"""Word, PowerPoint, Excel and their OpenDocument counterparts."""
