"""What leaves the clinic on paper: visit reports and pathology requests, and what they need."""
