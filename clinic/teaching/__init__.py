"""Learning from the confirmed cases: the quiz, each learner's progress, and teaching notes."""
