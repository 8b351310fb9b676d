package luabot

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"

	"github.com/dashgym/dashgym/env/shelesnake"
)

const (
	workerVariable = "DASHGYM_LUA_WORKER"
	maxLogBytes    = 1 << 20 // of one player in a round
	maxTextBytes   = 2000    // of one line of it, or of an error
)

// Being here, this works for any program that links the package, tests too.
func init() {
	if os.Getenv(workerVariable) != "" {
		serve()
	}
}

// A worker is one player's interpreter.
type worker struct {
	hello
	from    *gob.Decoder
	to      *gob.Encoder
	sending sync.Mutex

	state  *lua.LState
	meter  *meter
	now    request
	places []shelesnake.Point
	next   reply
	logged int
}

// serve plays until the input ends or the program fails. It never returns.
func serve() {
	w := &worker{from: gob.NewDecoder(os.Stdin), to: gob.NewEncoder(os.Stdout)}
	w.receive(&w.hello)
	w.meter = newMeter(w)
	w.openSandbox()
	for {
		w.now = request{}
		w.receive(&w.now)
		w.places = unpackPlaces(w.places[:0], w.now.Places)
		if w.now.Tick == 0 {
			w.load()
		} else {
			w.call(w.tick())
		}
		w.send()
	}
}

func (w *worker) receive(into any) {
	if w.from.Decode(into) != nil {
		os.Exit(0)
	}
}

func (w *worker) send() {
	w.sending.Lock()
	if w.to.Encode(w.next) != nil {
		os.Exit(0)
	}
	w.next.Log, w.next.Prompt = nil, ""
	w.sending.Unlock()
}

// fail stops the program for good. A Lua error would not do for a limit, since a coroutine can catch one.
func (w *worker) fail(reason string) {
	w.sending.Lock()
	_ = w.to.Encode(reply{Log: w.next.Log, Failure: shorten(reason)}) // if nobody listens, nobody needs to know
	os.Exit(0)
}

func shorten(text string) string { return text[:min(len(text), maxTextBytes)] }

func (w *worker) load() {
	source := w.Source
	if strings.HasPrefix(source, "#") { // as the standalone interpreter does
		source = "--" + source
	}
	body, err := w.state.Load(strings.NewReader(source), w.Name)
	if err != nil {
		w.fail(w.explainSyntax(err))
	}
	if w.DebugAtStart {
		w.debug(w.state)
	}
	w.call(body)
	w.tick()
}

func (w *worker) explainSyntax(err error) string {
	var failure *lua.ApiError
	if errors.As(err, &failure) {
		err = failure.Cause
	}
	var syntax *parse.Error
	var compiling *lua.CompileError
	switch {
	case errors.As(err, &compiling):
		return fmt.Sprintf("%s:%d: %s", w.Name, compiling.Line, compiling.Message)
	case !errors.As(err, &syntax):
		return fmt.Sprintf("%s: %v", w.Name, err)
	case syntax.Pos.Line == parse.EOF:
		lines := 1 + strings.Count(strings.TrimRight(w.Source, "\n"), "\n")
		return fmt.Sprintf("%s:%d: %s at the end of the file", w.Name, lines, syntax.Message)
	}
	return fmt.Sprintf("%s:%d: %s near '%s'", w.Name, syntax.Pos.Line, syntax.Message, syntax.Token)
}

func (w *worker) tick() *lua.LFunction {
	tick, ok := w.state.G.Global.RawGetString("tick").(*lua.LFunction)
	if !ok {
		w.fail(w.Name + ": it defines no global function tick")
	}
	return tick
}

func (w *worker) call(function *lua.LFunction) {
	// The handler runs where the error was raised, so it can name the line if the message does not.
	handler := w.state.NewFunction(func(state *lua.LState) int {
		reason := state.Get(1).String()
		if !strings.HasPrefix(reason, w.Name+":") {
			reason = w.where() + ": " + strings.TrimSpace(reason)
		}
		w.fail(reason)
		return 0
	})
	w.meter.start(function)
	if err := w.state.CallByParam(lua.P{Fn: function, Protect: true, Handler: handler}); err != nil {
		w.fail(fmt.Sprintf("%s: %v", w.meter.lastSeen, errorText(err))) // the stack had no room for the handler
	}
	w.meter.stop()
}

func errorText(err error) string {
	var failure *lua.ApiError
	if errors.As(err, &failure) {
		return failure.Object.String()
	}
	return err.Error()
}

// where returns the file and line that are running.
func (w *worker) where() string {
	for frame := range frames(w.state.G.CurrentThread) {
		if frame.CurrentLine > 0 {
			return fmt.Sprintf("%s:%d", frame.Source, frame.CurrentLine)
		}
	}
	return w.meter.lastSeen
}

func (w *worker) log(state *lua.LState) int {
	if w.logged > maxLogBytes {
		return 0
	}
	words := make([]string, state.GetTop())
	for i := range words {
		words[i] = shorten(state.ToStringMeta(state.Get(i + 1)).String())
	}
	line := shorten(strings.Join(words, " "))
	if w.logged += len(line) + len("player 1, tick 1: \n"); w.logged > maxLogBytes {
		line = "[the rest of this player's log is left out]"
	}
	w.next.Log = append(w.next.Log, line)
	return 0
}
