package formula

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
)

// This file refuses the formulas that could run long or take much memory. One that passes has few parts, runs
// each at most once for each of a post's labels or topics, and builds no value that holds another many times.
// guards.go limits what depends on the values.

// maxParts is the most names, numbers, operators and calls in a formula.
const maxParts = 300

// kinds are the values of the variable kind.
var kinds = []string{"BLOG", "QUESTION", "COMMENT"}

type visitor func(ast.Node)

func (v visitor) Visit(node *ast.Node) { v(*node) }

func refuse(node ast.Node, format string, args ...any) *file.Error {
	return &file.Error{Location: node.Location(), Message: fmt.Sprintf(format, args...)}
}

// shape is what checkShape must know of a whole formula before it can judge one part.
type shape struct {
	declared map[string]bool   // by let
	called   map[ast.Node]bool // the names that stand before arguments
	reduced  map[ast.Node]bool // the arguments of functions that turn a list into a number
}

// checkShape returns the names that a formula uses, or the first reason to refuse it.
func checkShape(root ast.Node) (named map[string]bool, refusal *file.Error) {
	nodes := firstNodes(root, maxParts+1)
	if len(nodes) > maxParts {
		return nil, refuse(nodes[maxParts], "the formula has too many parts; the most allowed is %d", maxParts)
	}
	named = map[string]bool{}
	s := shape{declared: map[string]bool{}, called: map[ast.Node]bool{}, reduced: map[ast.Node]bool{}}
	for _, node := range nodes {
		switch node := node.(type) {
		case *ast.IdentifierNode:
			named[node.Value] = true
		case *ast.VariableDeclaratorNode:
			s.declared[node.Name] = true
		case *ast.CallNode:
			s.called[node.Callee] = true
		case *ast.BuiltinNode:
			if slices.Contains([]string{"max", "mean", "min", "sum"}, node.Name) && len(node.Arguments) == 1 {
				s.reduced[node.Arguments[0]] = true
			}
		}
	}
	for _, node := range nodes {
		if refusal := s.check(node); refusal != nil {
			return nil, refusal
		}
	}
	return named, nil
}

// firstNodes returns up to n nodes of a tree. The parser puts the a of `a ?: b` in the tree twice, so a short
// formula can have too many to walk.
func firstNodes(root ast.Node, n int) (nodes []ast.Node) {
	defer func() {
		if len(nodes) == n {
			_ = recover()
		}
	}()
	ast.Walk(&root, visitor(func(node ast.Node) {
		if nodes = append(nodes, node); len(nodes) == n {
			panic("enough nodes") // Nothing else ends a walk.
		}
	}))
	return nodes
}

func (s shape) check(node ast.Node) *file.Error {
	switch node := node.(type) {
	case *ast.IdentifierNode:
		return s.checkName(node)
	case *ast.CallNode:
		if _, isName := node.Callee.(*ast.IdentifierNode); !isName {
			return refuse(node.Callee, "only a function can be called; the functions are %s", functionNames())
		}
	case *ast.BuiltinNode:
		return s.checkBuiltin(node)
	case *ast.BinaryNode:
		return checkOperator(node)
	case *ast.ArrayNode:
		return checkConstants(node.Nodes...)
	case *ast.PairNode:
		return checkConstants(node.Key, node.Value)
	}
	return nil
}

func (s shape) checkName(name *ast.IdentifierNode) *file.Error {
	switch variables := variableNames(); {
	case s.called[name] && name.Value != distanceFunction && mathFunctions[name.Value] == nil:
		return unknownFunction(name, name.Value)
	case !s.called[name] && !slices.Contains(variables, name.Value) && (!s.declared[name.Value] || name.Value == "$env"):
		return refuse(name, "there is no variable %.50q; the variables are %s", name.Value, strings.Join(variables, ", "))
	}
	return nil
}

func unknownFunction(node ast.Node, name string) *file.Error {
	return refuse(node, "a formula cannot call %.50q; the functions are %s", name, functionNames())
}

func functionNames() string {
	names := slices.AppendSeq(append([]string{distanceFunction}, builtins...), maps.Keys(mathFunctions))
	slices.Sort(names)
	return strings.Join(names, ", ")
}

func (s shape) checkBuiltin(call *ast.BuiltinNode) *file.Error {
	switch {
	case !slices.Contains(builtins, call.Name):
		return unknownFunction(call, call.Name)
	case !isLoop(call):
		return nil
	case !isShortList(call.Arguments[0]):
		return refuse(call, "%s can go only over labels or topics, because another list may be long; to test such a list, use the operator in", call.Name)
	case call.Name == "map" && !s.reduced[call]:
		return refuse(call, "map can stand only directly inside max, mean, min or sum")
	}
	if inner := ast.Find(call.Arguments[1], isLoop); inner != nil {
		return refuse(inner, "a loop cannot stand inside another")
	}
	return nil
}

// isLoop reports whether a node runs an expression for each element of a list.
func isLoop(node ast.Node) bool {
	call, ok := node.(*ast.BuiltinNode)
	if ok && len(call.Arguments) > 1 {
		_, ok = call.Arguments[1].(*ast.PredicateNode)
		return ok
	}
	return false
}

// isShortList reports whether a node is labels or topics, or some of their elements.
func isShortList(node ast.Node) bool {
	if call, ok := node.(*ast.BuiltinNode); ok {
		return call.Name == "filter" // Its own list has been checked.
	}
	return isVariable(node, "labels") || isVariable(node, "topics")
}

func isVariable(node ast.Node, name string) bool {
	variable, ok := node.(*ast.IdentifierNode)
	return ok && variable.Value == name
}

func checkOperator(node *ast.BinaryNode) *file.Error {
	switch node.Operator {
	case "..":
		return refuse(node, "a formula cannot make a range; compare with < and > instead")
	case "matches":
		return refuse(node, "a formula cannot use regular expressions; use contains, startsWith or endsWith")
	case "==", "!=", "in":
		// A misspelt kind would be equal to no post's, and nothing would tell of it.
		if isVariable(node.Left, "kind") {
			if misspelt := ast.Find(node.Right, isMisspeltKind); misspelt != nil && ast.Find(node.Right, isName) == nil {
				return refuse(misspelt, "kind is one of %q", kinds)
			}
		}
	}
	return nil
}

func isMisspeltKind(node ast.Node) bool {
	text, ok := node.(*ast.StringNode)
	return ok && !slices.Contains(kinds, text.Value)
}

func isName(node ast.Node) bool {
	_, ok := node.(*ast.IdentifierNode)
	return ok
}

// checkConstants refuses the elements of a written list or map, unless they are plain values. With let, a
// list of lists could double in size with each line.
func checkConstants(nodes ...ast.Node) *file.Error {
	for _, node := range nodes {
		if signed, ok := node.(*ast.UnaryNode); ok {
			node = signed.Node
		}
		if !isPlainValue(node) {
			return refuse(node, "a list or a map in a formula can hold only plain numbers, strings, true, false and nil")
		}
	}
	return nil
}

func isPlainValue(node ast.Node) bool {
	switch node.(type) {
	case *ast.IntegerNode, *ast.FloatNode, *ast.StringNode, *ast.BoolNode, *ast.NilNode:
		return true
	}
	return false
}

// checkTypes takes a tree that expr has checked. It refuses what the types show that a guard would fail.
func checkTypes(root ast.Node) (refusal *file.Error) {
	ast.Walk(&root, visitor(func(node ast.Node) {
		if operation, ok := node.(*ast.BinaryNode); ok && refusal == nil {
			if err := checkOperands(operation.Operator, operation.Left, operation.Right); err != nil {
				refusal = refuse(node, "%v", err)
			}
		}
	}))
	return refusal
}

func checkOperands(operator string, left, right ast.Node) error {
	switch operator {
	case "+":
		if left.Type().Kind() == reflect.String || right.Type().Kind() == reflect.String {
			return errJoin
		}
	case "==", "!=":
		if (isCollection(left.Type()) || isCollection(right.Type())) && !isPlainValue(left) && !isPlainValue(right) {
			return errComparison
		}
	case "in":
		if isCollection(left.Type()) {
			return errLookup
		}
	}
	return nil
}
