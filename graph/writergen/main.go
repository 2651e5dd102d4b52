// Writergen is gqlgen with one more plugin, which generates the code of graph/writer for every type.
// It also fits the executor to serve the subgraph.
// Run it from the repository's root: make generate.
package main

import (
	_ "embed"
	"errors"
	"fmt"
	"go/types"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/99designs/gqlgen/api"
	"github.com/99designs/gqlgen/codegen"
	"github.com/99designs/gqlgen/codegen/config"
	"github.com/99designs/gqlgen/codegen/templates"
)

//go:embed writers.gotpl
var writersTemplate string

func main() {
	log.SetOutput(io.Discard) // gqlgen notes each field that gets a resolver.
	if err := generate(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func generate() error {
	cfg, err := config.LoadConfigFromDefaultLocations()
	if err != nil {
		return err
	}
	p := plugin{filename: filepath.Join(filepath.Dir(cfg.Exec.Filename), "writers.go")}
	// gqlgen deletes the executor and the models first, and without them these do not compile.
	for _, file := range []string{p.filename, cfg.Federation.Filename} {
		if err := os.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	keys, err := entityKeys(cfg.Sources[0])
	if err != nil {
		return err
	}
	cfg.Sources = append(cfg.Sources, keys)
	if err := api.Generate(cfg, api.AddPlugin(p)); err != nil {
		return err
	}
	return prefixTypenames(cfg.Exec.Filename)
}

type plugin struct{ filename string }

func (plugin) Name() string { return "writers" }

// GenerateCode writes into the executor's package, so that the writers can call its functions.
func (p plugin) GenerateCode(data *codegen.Data) error {
	if len(data.AllDirectives.LocationDirectives("FIELD")) > 0 {
		return errors.New("a directive on FIELD would not run for the fields that writers append")
	}
	var objects, parents codegen.Objects
	values := map[string]*config.TypeReference{}
	for _, object := range data.Objects {
		if object.IsReserved() || object.Stream || object.Name == "Entity" { // Entity only declares the entities' resolvers.
			continue
		}
		if parents = append(parents, object); !object.Root {
			objects = append(objects, object)
		}
		for _, field := range object.Fields {
			for value := field.TypeReference; value != nil && !field.IsReserved(); value = element(value) {
				values[value.UniquenessKey()] = value
			}
		}
	}
	return templates.Render(templates.Options{
		PackageName: data.Config.Exec.Package, Filename: p.filename, Packages: data.Config.Packages,
		GeneratedHeader: true, Template: writersTemplate,
		Data: map[string]any{"Objects": objects, "Parents": parents, "Interfaces": data.Interfaces, "Values": values},
		Funcs: template.FuncMap{
			"writeFunc": writeFunc, "isPlain": isPlain, "isComposite": isComposite, "isText": isText, "isInline": isInline,
		},
	})
}

func element(value *config.TypeReference) *config.TypeReference {
	if value.IsSlice() {
		return value.Elem()
	}
	return nil
}

// writeFunc names a value's writer after gqlgen's function for it.
func writeFunc(value *config.TypeReference) string {
	return "write" + strings.TrimPrefix(value.MarshalFunc(), "marshal")
}

// isPlain reports whether a field is a struct's field, or a method that needs nothing of gqlgen's.
func isPlain(field *codegen.Field) bool {
	return (field.IsVariable() || field.IsMethod()) && !field.IsResolver && !field.MethodHasContext &&
		!field.VOkFunc && !field.HasHaser && !field.HasDirectives()
}

// isComposite reports whether a value, or each in its list, is an object or an interface with a writer.
func isComposite(value *config.TypeReference) bool {
	return value.Definition.IsCompositeType() && !value.IsRoot && !value.IsMarshaler && value.Marshaler == nil &&
		!value.IsPtrToSlice() && !value.IsPtrToPtr() && !value.IsPtrToIntf()
}

// isText reports whether a value is a string, or a pointer to one.
func isText(value *config.TypeReference) bool {
	text := types.Typ[types.String]
	return types.Identical(value.GO, text) || types.Identical(value.GO, types.NewPointer(text))
}

// isInline reports whether a scalar or an enum has a marshal function that needs no context.
func isInline(value *config.TypeReference) bool {
	return value.Marshaler != nil && !value.IsContext && !value.IsTargetNilable() && !value.IsPtrToPtr() && !value.IsPtrToSlice()
}
