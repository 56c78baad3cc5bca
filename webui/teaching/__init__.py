"""Pages for the quiz and for teaching notes."""
