# The basic patch checks, for OPA: it parses, has known operations and pointers, a target, and a name.
package system

main := {
	"apiVersion": "admission.k8s.io/v1",
	"kind": "AdmissionReview",
	"response": {"uid": input.request.uid, "allowed": count(deny) == 0, "status": {"message": concat("; ", deny)}},
}

entries := [{"entry": entry, "parsed": yaml.unmarshal(entry.patch)} | some entry in patches]

patches := [entry | entry := input.request.object.spec.postRenderers[_].kustomize.patches[_]]

deny contains "a patch does not parse" if count(entries) != count(patches)

deny contains "a JSON patch needs a target" if {
	some item in entries
	is_array(item.parsed)
	not item.entry.target
}

deny contains "unknown operation" if {
	some item in entries
	is_array(item.parsed)
	some operation in item.parsed
	not operation.op in {"add", "remove", "replace", "move", "copy", "test"}
}

deny contains "a path is not a pointer" if {
	some item in entries
	is_array(item.parsed)
	some operation in item.parsed
	not startswith(operation.path, "/")
}

deny contains "a merge patch needs a name" if {
	some item in entries
	is_object(item.parsed)
	not item.parsed.metadata.name
}
