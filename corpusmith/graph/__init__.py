"""RDF that others wrote: JSON-LD in pages, and ontologies."""
