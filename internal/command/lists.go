package command

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/pflag"
)

// Lists are flags that may be repeated, and that also take the arguments after them, so that a shell's pattern works:
// --agent runs/* --levels caves/*.txt.
type Lists struct{ given []listed }

type listed struct {
	list  *[]string
	value string
	at    int // how many arguments came before it
}

type listFlag struct {
	lists *Lists
	flags *pflag.FlagSet
	list  *[]string
}

func (f listFlag) Set(value string) error {
	f.lists.given = append(f.lists.given, listed{f.list, value, f.flags.NArg()})
	return nil
}

func (listFlag) String() string { return "" }
func (listFlag) Type() string   { return "stringArray" }

// Add adds such a flag. Its list is empty until [Lists.Fill].
func (l *Lists) Add(flags *pflag.FlagSet, list *[]string, name, shorthand, help string) {
	flags.VarP(listFlag{l, flags, list}, name, shorthand, help)
}

// Fill fills the lists, given the command's arguments with "" for those that have another meaning.
// It returns the arguments that follow no list.
func (l *Lists) Fill(args []string) (strays []string) {
	for _, flag := range slices.Backward(l.given) {
		var words []string
		for _, word := range append([]string{flag.value}, withoutBlanks(args[flag.at:])...) {
			words = append(words, expand(word)...)
		}
		*flag.list, args = append(words, *flag.list...), args[:flag.at]
	}
	return withoutBlanks(args)
}

func withoutBlanks(args []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "" })
}

// expand expands a pattern that the shell has left alone, as those of Windows do.
func expand(pattern string) []string {
	if _, err := os.Lstat(pattern); err != nil {
		if matches, _ := filepath.Glob(pattern); len(matches) > 0 {
			return matches
		}
	}
	return []string{pattern}
}
