package jsbot

import (
	"bytes"
	"embed"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/checkpoints"
	"github.com/dashgym/dashgym/env/jsdash"
)

//go:embed js
var sources embed.FS

// Export returns a checkpoint as one JavaScript file for Node.js 8. With thinking above 0 the bot plans for up to that
// long on a cave; otherwise it is the policy alone, and plays the moves that agents.Policy would.
func Export(c *checkpoints.Checkpoint, likeliest bool, thinking time.Duration) ([]byte, error) {
	if err := c.Fits(new(jsdash.Game).Spec()); err != nil {
		return nil, err
	}
	parts := []string{"world", "tracker", "features", "policy"}
	if thinking > 0 {
		parts = append(parts, "beam", "passes", "planner")
	}
	var bot bytes.Buffer
	fmt.Fprintf(&bot, "// A JSDash bot exported by dashgym, from a network trained for %d steps.\n'use strict';\n", c.Info.Steps)
	for _, part := range append(parts, "play") {
		source, err := sources.ReadFile("js/" + part + ".js")
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(&bot, "\n%s", source)
	}
	fmt.Fprintf(&bot, "\nconst MODEL = {likeliest: %t, thinkingMS: %g, matrices: [\n", likeliest, milliseconds(thinking))
	for _, tensor := range c.Network.Tensors() {
		if !strings.HasPrefix(tensor.Name, "value.") {
			writeMatrix(&bot, tensor)
		}
	}
	bot.WriteString("]};\n")
	if bot.Len() > maxScriptBytes {
		return nil, fmt.Errorf("the bot would be %d MiB, over the contest's limit of %d", bot.Len()>>20, maxScriptBytes>>20)
	}
	return bot.Bytes(), nil
}

// writeMatrix encodes each row by itself, so that the bot can decode only those that it uses. The rows go in a comment,
// which Node.js gets past much sooner than a string: loading has to fit in the game's first frame.
func writeMatrix(bot *bytes.Buffer, tensor nn.Tensor) {
	cols := tensor.Shape[len(tensor.Shape)-1]
	fmt.Fprintf(bot, "{rows: %d, cols: %d, holder: function () {\n//", len(tensor.Data)/cols, cols)
	for row := range slices.Chunk(tensor.Data, cols) {
		data, _ := binary.Append(nil, binary.LittleEndian, row) // floats always can be
		bot.WriteString(base64.StdEncoding.EncodeToString(data))
	}
	bot.WriteString("\n}},\n")
}
