"""LaTeX as a second front end: from what an author typed to claims, under each reading of it."""
