// Package formula compiles and runs the formulas of rankings. They are written in expr (https://expr-lang.org),
// less the parts with which a formula could run long or take much memory.
package formula

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/checker"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/optimizer"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"
)

// Formula is a compiled formula. It is safe for concurrent use.
type Formula struct {
	Needs      Needs
	program    *vm.Program
	arithmetic arithmetic // nil unless it can stand in for the program
}

// Compile checks a formula. Its error is for the formula's author, and gives the place.
func Compile(text string) (*Formula, error) {
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("the formula is empty")
	}
	tree, err := parser.Parse(text)
	if err != nil {
		return nil, withPlace(err)
	}
	named, refusal := checkShape(tree.Node)
	if refusal != nil {
		return nil, withPlace(refusal.Bind(tree.Source))
	}
	program, err := guardedProgram(text)
	if err != nil {
		return nil, withPlace(err)
	}
	needs := needsOf(func(variable string) bool { return named[variable] }, metadataParts(tree.Node))
	return &Formula{Needs: needs, program: program, arithmetic: arithmeticOf(tree.Node)}, nil
}

// guardedProgram takes the steps of expr.Compile, and adds the guards once the types have been checked.
func guardedProgram(text string) (*vm.Program, error) {
	config := conf.CreateNew()
	for _, option := range slices.Concat(functions(), guardFunctions(), []expr.Option{expr.Env(Variables{}), expr.AsFloat64()}) {
		option(config)
	}
	tree, err := checker.ParseCheck(text, config)
	if err != nil {
		return nil, err
	}
	if refusal := checkTypes(tree.Node); refusal != nil {
		return nil, refusal.Bind(tree.Source)
	}
	ast.Walk(&tree.Node, guards{})
	if err := optimizer.Optimize(&tree.Node, config); err != nil {
		if placed, ok := errors.AsType[*file.Error](err); ok {
			return nil, placed.Bind(tree.Source)
		}
		return nil, err
	}
	return compiler.Compile(tree, config)
}

// withPlace rewords an error of expr as one line.
func withPlace(err error) error {
	if placed, ok := errors.AsType[*file.Error](err); ok {
		return fmt.Errorf("line %d, column %d: %.600s", placed.Line, placed.Column+1, placed.Message)
	}
	if got, ok := strings.CutPrefix(err.Error(), "expected float64, but got "); ok {
		return fmt.Errorf("line 1, column 1: the formula must give a number, not %s", got)
	}
	return err
}

// Scorer runs a formula for one post after another. It is not safe for concurrent use.
type Scorer struct {
	formula *Formula
	machine vm.VM
}

// memoryBudget is how many elements of lists and texts one run may make. Compile refuses every known way to get near it.
const memoryBudget = 1_000

// NewScorer returns a Scorer of the formula.
func (f *Formula) NewScorer() *Scorer {
	return &Scorer{formula: f, machine: vm.VM{MemoryBudget: memoryBudget}}
}

// Score returns a finite number, or an error that says why the formula gives none. Two calls at once must not
// share their variables.
func (s *Scorer) Score(variables *Variables) (float64, error) {
	score, err := s.run(variables)
	if math.IsNaN(score) || math.IsInf(score, 0) {
		return 0, fmt.Errorf("the formula gives %v, which is not a finite number", score)
	}
	return score, err
}

func (s *Scorer) run(variables *Variables) (float64, error) {
	if s.formula.arithmetic != nil {
		return s.formula.arithmetic(variables), nil
	}
	variables.steps = 0
	result, err := s.machine.Run(s.formula.program, variables)
	if err != nil {
		return 0, withPlace(err)
	}
	score, _ := result.(float64) // The program ends by converting its result.
	return score, nil
}
