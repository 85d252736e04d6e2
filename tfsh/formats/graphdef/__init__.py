"""GraphDef files: reading one, adding its nodes to a graph, and freezing."""
