"""RDF: statements, their export and SPARQL."""
