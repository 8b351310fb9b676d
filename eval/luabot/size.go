package luabot

import (
	"iter"

	lua "github.com/yuin/gopher-lua"
)

// What things take in the real interpreter on a 64-bit machine.
const (
	stringBytes   = 25
	tableBytes    = 64
	slotBytes     = 16
	entryBytes    = 40
	functionBytes = 40
	upvalueBytes  = 48
	threadBytes   = 1200
)

// maxFrames is how far down a stack is looked at, since each level takes longer to reach than the last.
const maxFrames = 200

// A frame is one level of a thread's stack.
type frame struct {
	*lua.Debug
	function *lua.LFunction
}

func frames(thread *lua.LState) iter.Seq[frame] {
	return func(yield func(frame) bool) {
		for level := range maxFrames {
			debug, ok := thread.GetStack(level)
			if !ok {
				return
			}
			function, err := thread.GetInfo("fSln", debug, lua.LNil)
			if err != nil || !yield(frame{debug, function.(*lua.LFunction)}) {
				return
			}
		}
	}
}

func locals(thread *lua.LState, f frame) iter.Seq2[string, lua.LValue] {
	return func(yield func(string, lua.LValue) bool) {
		for i := 1; ; i++ {
			if name, value := thread.GetLocal(f.Debug, i); name == "" || !yield(name, value) {
				return
			}
		}
	}
}

// sizeOf adds up all that the program can reach, at the sizes that the real interpreter would give it.
func sizeOf(state *lua.LState) int {
	c := census{seen: map[lua.LValue]bool{}}
	c.reach(state, state.G.CurrentThread, state.G.Global)
	for len(c.waiting) > 0 {
		last := len(c.waiting) - 1
		value := c.waiting[last]
		c.waiting = c.waiting[:last]
		c.count(value)
	}
	return c.bytes
}

type census struct {
	seen    map[lua.LValue]bool
	waiting []lua.LValue
	bytes   int
}

func (c *census) reach(values ...lua.LValue) {
	for _, value := range values {
		switch value.(type) {
		case lua.LString, *lua.LTable, *lua.LFunction, *lua.LState, *lua.LUserData:
			if !c.seen[value] {
				c.seen[value], c.waiting = true, append(c.waiting, value)
			}
		}
	}
}

func (c *census) count(value lua.LValue) {
	switch value := value.(type) {
	case lua.LString:
		c.bytes += stringBytes + len(value)
	case *lua.LUserData:
		c.bytes += functionBytes
		c.reach(value.Metatable)
	case *lua.LTable:
		c.bytes += tableBytes
		c.reach(value.Metatable)
		value.ForEach(func(key, item lua.LValue) {
			if c.bytes += slotBytes; key.Type() != lua.LTNumber {
				c.bytes += entryBytes - slotBytes
			}
			c.reach(key, item)
		})
	case *lua.LFunction:
		c.bytes += functionBytes + upvalueBytes*len(value.Upvalues)
		c.reach(value.Env)
		for _, upvalue := range value.Upvalues {
			if upvalue != nil {
				c.reach(upvalue.Value())
			}
		}
	case *lua.LState:
		c.bytes += threadBytes
		for f := range frames(value) {
			c.reach(f.function)
			for _, local := range locals(value, f) {
				c.reach(local)
			}
		}
	}
}
