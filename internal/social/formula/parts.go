package formula

import (
	"encoding/json"
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/tidwall/gjson"
)

// Users write metadata, and decoding all of it for each candidate could take far longer than the formula.

// Parts says which parts of a JSON value a formula can look at. The zero value is for one that it takes as a plain value.
type Parts struct {
	whole bool
	keys  map[string]*Parts
}

// WholeValue returns the Parts that leave nothing out.
func WholeValue() *Parts { return &Parts{whole: true} }

// Decode returns these parts of a JSON object that has been checked before. No text is an empty object.
func (p *Parts) Decode(text string) map[string]any {
	if object, ok := p.decode(gjson.Parse(text)).(map[string]any); ok {
		return object
	}
	return map[string]any{}
}

func (p *Parts) decode(value gjson.Result) (decoded any) {
	switch {
	case p.whole || value.Type != gjson.JSON:
		_ = json.Unmarshal([]byte(value.Raw), &decoded) // It can fail only on a number too large for a float64, and leaves that one nil.
		return decoded
	case value.IsArray():
		return []any{}
	}
	object := make(map[string]any, len(p.keys))
	for key, member := range value.ForEach {
		if parts := p.keys[key.Str]; parts != nil {
			object[key.Str] = parts.decode(member)
		}
	}
	return object
}

func (p *Parts) key(name string) *Parts {
	if p.keys == nil {
		p.keys = map[string]*Parts{}
	}
	if p.keys[name] == nil {
		p.keys[name] = &Parts{}
	}
	return p.keys[name]
}

// metadataParts returns what a formula can look at in the metadata of a post, an author or a topic.
func metadataParts(root ast.Node) Parts {
	var objects []ast.Node
	var all Parts
	namesTopics := ast.Find(root, func(node ast.Node) bool { return isVariable(node, "topics") }) != nil
	u := uses{members: map[ast.Node]*ast.MemberNode{}, passedTo: map[ast.Node]ast.Node{}, asPlain: map[ast.Node]bool{root: true}}
	ast.Walk(&root, visitor(func(node ast.Node) {
		u.note(node)
		member, isMember := node.(*ast.MemberNode)
		switch {
		case isVariable(node, "metadata"), isVariable(node, "authorMetadata"), isMember && keyOf(member) == "metadata":
			objects = append(objects, node)
		case isMember && keyOf(member) == "" && namesTopics: // A key that is worked out may be a topic's "metadata".
			_, isIndex := member.Property.(*ast.IntegerNode)
			all.whole = all.whole || !isIndex
		}
	}))
	for _, node := range objects {
		parts := &all
		for ; u.members[node] != nil; node = u.members[node] {
			parts = parts.key(keyOf(u.members[node]))
		}
		for u.passedTo[node] != nil {
			node = u.passedTo[node]
		}
		parts.whole = parts.whole || !u.asPlain[node]
	}
	return all
}

// keyOf returns the key that a member names, or "" unless it is written out.
func keyOf(member *ast.MemberNode) string {
	if key, ok := member.Property.(*ast.StringNode); ok {
		return key.Value
	}
	return ""
}

// uses says what a formula does with the value of each of its nodes.
type uses struct {
	members  map[ast.Node]*ast.MemberNode // It takes one key of it, which is written out.
	passedTo map[ast.Node]ast.Node        // It may be the value of this other node, as with ?. and ??.
	asPlain  map[ast.Node]bool            // It does not look inside a list or an object.
}

func (u uses) note(node ast.Node) {
	switch node := node.(type) {
	case *ast.MemberNode:
		if keyOf(node) != "" {
			u.members[node.Node] = node
		}
	case *ast.ChainNode:
		u.passedTo[node.Node] = node
	case *ast.UnaryNode:
		u.asPlain[node.Node] = true
	case *ast.CallNode:
		for _, argument := range node.Arguments {
			u.asPlain[argument] = true
		}
	case *ast.BuiltinNode:
		if slices.Contains([]string{"abs", "ceil", "floor", "round", "int", "float"}, node.Name) && len(node.Arguments) == 1 {
			u.asPlain[node.Arguments[0]] = true
		}
	case *ast.BinaryNode:
		if node.Operator == "??" {
			u.passedTo[node.Left], u.passedTo[node.Right] = node, node
		} else {
			u.asPlain[node.Left] = true
			u.asPlain[node.Right] = node.Operator != "in"
		}
	}
}
