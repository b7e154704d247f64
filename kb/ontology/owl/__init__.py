"""OWL and RDFS files, to classes and properties and back. `options` and `report` load without rdflib."""
