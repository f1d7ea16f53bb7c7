"""What the commands share, and the two that belong to no app. No Django."""
