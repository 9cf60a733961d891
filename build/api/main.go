// Api prints what the given packages export, a line for each name, field and
// method. Parameter names are left out, since no program depends on them.
package main

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"log"
	"os"
	"os/exec"
	"strings"
)

func main() {
	for _, pattern := range os.Args[1:] {
		pkg, err := importer.ForCompiler(token.NewFileSet(), "gc", openExportData).Import(goList("{{.ImportPath}}", pattern))
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println("package", pkg.Path())
		for _, name := range pkg.Scope().Names() {
			if token.IsExported(name) {
				describe(pkg.Name()+"."+name, pkg.Scope().Lookup(name))
			}
		}
	}
}

func goList(format, pattern string) string {
	output, err := exec.Command("go", "list", "-export", "-f", format, pattern).Output()
	if err != nil {
		log.Fatalf("go list %s: %v", pattern, err)
	}
	return strings.TrimSpace(string(output))
}

func openExportData(path string) (io.ReadCloser, error) { return os.Open(goList("{{.Export}}", path)) }

func describe(name string, object types.Object) {
	switch object := object.(type) {
	case *types.Const:
		fmt.Println(name, "const", text(object.Type()), "=", object.Val())
	case *types.TypeName:
		describeType(name, object.Type())
	default:
		fmt.Println(name, text(object.Type()))
	}
}

func describeType(name string, t types.Type) {
	if fields, ok := t.Underlying().(*types.Struct); ok {
		fmt.Println(name, "type struct")
		for field := range fields.Fields() {
			if field.Exported() {
				fmt.Println(name+"."+field.Name(), "field", text(field.Type()))
			}
		}
	} else {
		fmt.Println(name, "type", text(t.Underlying()))
	}
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if method.Obj().Exported() {
			fmt.Println(name+"."+method.Obj().Name(), "method", text(method.Type()))
		}
	}
}

// text is how a type is written in api.txt.
func text(t types.Type) string {
	signature, ok := t.(*types.Signature)
	if !ok {
		return types.TypeString(t, (*types.Package).Name)
	}
	list := func(tuple *types.Tuple) (texts []string) {
		for variable := range tuple.Variables() {
			texts = append(texts, text(variable.Type()))
		}
		return texts
	}
	parameters, generic := list(signature.Params()), ""
	if signature.Variadic() {
		last := len(parameters) - 1
		parameters[last] = "..." + strings.TrimPrefix(parameters[last], "[]")
	}
	for parameter := range signature.TypeParams().TypeParams() {
		generic += fmt.Sprintf("[%v %s]", parameter, text(parameter.Constraint()))
	}
	return strings.TrimSpace(fmt.Sprintf("func%s(%s) %s", generic, strings.Join(parameters, ", "), strings.Join(list(signature.Results()), ", ")))
}
