"""Pages and PDFs for visit reports and pathology requests, and for what they print."""
