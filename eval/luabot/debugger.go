package luabot

import (
	"fmt"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

const debuggerHelp = `c, continue  go on
detach       go on, and stop no more
stack        list the calls
vars         show the variables of the chosen call
frame N      choose a call
Anything else is Lua, which sees those variables and can set them.
`

// A debugSession is one stop in the debugger.
type debugSession struct {
	state  *lua.LState
	stack  []frame
	chosen int
}

func (w *worker) debug(state *lua.LState) int {
	if !w.Debug {
		return 0
	}
	s := debugSession{state: state}
	for f := range frames(state) {
		if !f.function.IsG {
			s.stack = append(s.stack, f)
		}
	}
	answer := fmt.Sprintf("Player %d stopped in tick %d at %s. Type help for the commands.\n%s%s",
		w.Player, w.now.Tick, w.where(), s.calls(), s.variables())
	w.meter.without(func() {
		for {
			w.next.Prompt = answer + "(lua) "
			w.send()
			var ask request
			w.receive(&ask)
			line := strings.TrimSpace(ask.Line)
			if w.Debug = line != "detach"; !w.Debug || line == "c" || line == "continue" {
				return
			}
			answer = s.obey(line)
		}
	})
	return 0
}

func (s *debugSession) obey(line string) string {
	number, err := strconv.Atoi(strings.TrimPrefix(line, "frame "))
	switch {
	case line == "":
		return ""
	case line == "help":
		return debuggerHelp
	case line == "stack":
		return s.calls()
	case line == "vars":
		return s.variables()
	case err != nil || !strings.HasPrefix(line, "frame "):
		return s.evaluate(line)
	case number < 1 || number > len(s.stack):
		return fmt.Sprintf("there are %d calls\n", len(s.stack))
	}
	s.chosen = number - 1
	return s.variables()
}

func (s *debugSession) calls() string {
	var text strings.Builder
	for i, f := range s.stack {
		fmt.Fprintf(&text, "  #%d %s:%d, in the function from line %d\n", i+1, f.Source, f.CurrentLine, f.LineDefined)
	}
	return text.String()
}

type variable struct {
	name  string
	value lua.LValue
	set   func(lua.LValue)
}

// scope lists the chosen call's variables. A later one hides an earlier one of the same name.
func (s *debugSession) scope() (all []variable) {
	if len(s.stack) == 0 {
		return nil
	}
	f := s.stack[s.chosen]
	for i, upvalue := range f.function.Upvalues {
		all = append(all, variable{f.function.Proto.DbgUpvalues[i], upvalue.Value(), upvalue.SetValue})
	}
	count := 0
	for name, value := range locals(s.state, f) {
		count++
		if number := count; !strings.HasPrefix(name, "(") {
			all = append(all, variable{name, value, func(v lua.LValue) { s.state.SetLocal(f.Debug, number, v) }})
		}
	}
	return all
}

func (s *debugSession) variables() string {
	var text strings.Builder
	for _, v := range s.scope() {
		fmt.Fprintf(&text, "  %s = %s\n", v.name, show(v.value, 1))
	}
	return text.String()
}

func (s *debugSession) evaluate(line string) string {
	state := s.state
	chunk, err := state.Load(strings.NewReader("return "+line), "input")
	if err != nil {
		if chunk, err = state.Load(strings.NewReader(line), "input"); err != nil {
			return strings.TrimSpace(errorText(err)) + "\n"
		}
	}
	lookUp := func() variable {
		name := state.ToString(2)
		found := variable{name, state.GetGlobal(name), func(v lua.LValue) { state.SetGlobal(name, v) }}
		for _, v := range s.scope() {
			if v.name == name {
				found = v
			}
		}
		return found
	}
	chunk.Env = state.NewTable()
	chunk.Env.Metatable = state.SetFuncs(state.NewTable(), map[string]lua.LGFunction{
		"__index":    func(*lua.LState) int { state.Push(lookUp().value); return 1 },
		"__newindex": func(*lua.LState) int { lookUp().set(state.Get(3)); return 0 },
	})
	top := state.GetTop()
	defer state.SetTop(top)
	if err := state.CallByParam(lua.P{Fn: chunk, NRet: lua.MultRet, Protect: true}); err != nil {
		return errorText(err) + "\n"
	}
	var text strings.Builder
	for i := top + 1; i <= state.GetTop(); i++ {
		fmt.Fprintln(&text, show(state.Get(i), 2))
	}
	return text.String()
}

// show writes a value, opening tables to the given depth.
func show(value lua.LValue, depth int) string {
	const maxItems = 12
	if text, ok := value.(lua.LString); ok {
		return strconv.Quote(shorten(string(text)))
	}
	table, ok := value.(*lua.LTable)
	if !ok || depth == 0 {
		return value.String()
	}
	var items []string
	for key, item := table.Next(lua.LNil); key != lua.LNil; key, item = table.Next(key) {
		if len(items) == maxItems {
			items = append(items, "...")
			break
		}
		items = append(items, shorten(key.String())+" = "+show(item, depth-1))
	}
	return "{" + strings.Join(items, ", ") + "}"
}
