"""OpenSearch as the engine, for collections that outgrow one machine."""
