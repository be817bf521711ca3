"""Plain torch modules. Nothing here knows of spaCy or thinc."""
