package luabot

import (
	"math"

	lua "github.com/yuin/gopher-lua"
)

const maxCalls = 20_000 // as in the real interpreter

// openSandbox makes an interpreter with the libraries that the contest allows, and its API.
func (w *worker) openSandbox() {
	lua.MaxArrayIndex = 1 << 20 // or t[5e7] = 1 would allocate every slot below it
	state := lua.NewState(lua.Options{
		SkipOpenLibs: true, CallStackSize: maxCalls, MinimizeStackMemory: true,
		RegistrySize: 256, RegistryMaxSize: 1 << 21, RegistryGrowStep: 4096,
	})
	w.state = state
	for _, open := range []lua.LGFunction{lua.OpenBase, lua.OpenTable, lua.OpenString, lua.OpenMath, lua.OpenCoroutine} {
		state.Push(state.NewFunction(open))
		state.Call(0, 0)
	}
	for _, name := range []string{"dofile", "loadfile", "pcall", "xpcall", "require", "module", "_printregs", "_GOPHER_LUA_VERSION"} {
		state.SetGlobal(name, lua.LNil)
	}
	library := func(name string) *lua.LTable { return state.GetGlobal(name).(*lua.LTable) }
	library("math").RawSetString("random", lua.LNil)
	// The contest left randomseed in, with nothing to seed. The real one would reach a generator that all players share.
	library("math").RawSetString("randomseed", state.NewFunction(func(*lua.LState) int { return 0 }))
	library("math").RawSetString("huge", lua.LNumber(math.Inf(1)))
	state.SetFuncs(state.G.Global, map[string]lua.LGFunction{
		"print": w.log,
		"collectgarbage": func(state *lua.LState) int {
			kibibytes := 0.0
			if state.OptString(1, "collect") == "count" {
				kibibytes = float64(sizeOf(w.state)) / 1024
			}
			state.Push(lua.LNumber(kibibytes))
			return 1
		},
	})
	w.openAPI()
	if !w.Lenient {
		state.SetContext(w.meter)
		w.meterCoroutines(library("coroutine"))
		w.meterStrings(library("string"), library("table"))
	}
}

// around replaces a library's function with one that is given the original to call.
func (w *worker) around(library *lua.LTable, name string, wrapper func(state *lua.LState, original lua.LGFunction) int) {
	original := library.RawGetString(name).(*lua.LFunction).GFunction
	library.RawSetString(name, w.state.NewFunction(func(state *lua.LState) int { return wrapper(state, original) }))
}

func (w *worker) meterCoroutines(library *lua.LTable) {
	for _, name := range []string{"create", "wrap"} {
		w.around(library, name, func(state *lua.LState, original lua.LGFunction) int {
			results := original(state)
			thread := state.Get(-1)
			if wrapper, ok := thread.(*lua.LFunction); ok {
				thread = wrapper.Upvalues[0].Value()
			}
			thread.(*lua.LState).SetContext(w.meter)
			return results
		})
	}
}

// meterStrings refuses a huge string before it is made.
func (w *worker) meterStrings(strings, tables *lua.LTable) {
	w.around(strings, "rep", func(state *lua.LState, original lua.LGFunction) int {
		w.meter.allow(float64(len(state.CheckString(1))) * float64(state.CheckNumber(2)))
		return original(state)
	})
	w.around(tables, "concat", func(state *lua.LState, original lua.LGFunction) int {
		list, separator, size := state.CheckTable(1), len(state.OptString(2, "")), 0
		for i, last := max(1, state.OptInt(3, 1)), min(state.OptInt(4, list.Len()), list.Len()); i <= last; i++ {
			size += separator + len(lua.LVAsString(list.RawGetInt(i)))
		}
		w.meter.allow(float64(size))
		return original(state)
	})
}
