"""The wording of errors about names, attributes and feeds. It is loaded only when one of them happens."""
