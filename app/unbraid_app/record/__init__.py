"""Recording a speaker or a mixture from a microphone."""
