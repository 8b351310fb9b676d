package ltg

import "strconv"

// A Card is one of the fifteen.
type Card uint8

// The cards.
const (
	I Card = iota
	Zero
	Succ
	Dbl
	Get
	Put
	S
	K
	Inc
	Dec
	Attack
	Help
	Copy
	Revive
	Zombie
	cardCount
	integer = cardCount // in a [Value], any number but the card's own zero
)

var (
	cardNames = [cardCount]string{
		"I", "zero", "succ", "dbl", "get", "put", "S", "K", "inc", "dec", "attack", "help", "copy", "revive", "zombie",
	}
	arities = [cardCount]uint8{1, 0, 1, 1, 1, 1, 3, 2, 1, 1, 3, 3, 1, 1, 2}
)

func (c Card) String() string { return cardNames[c] }

// A Value is a number, or a card with the arguments that it has collected. The zero Value is I.
// Values never change, so they share their arguments.
type Value struct {
	arguments *[2]Value
	number    uint16
	card      Card
	count     uint8 // of arguments
}

func numberValue(n int) Value { return Value{card: integer, number: uint16(min(n, maxNumber))} }

// Number returns the value as a number, if it is one.
func (v Value) Number() (int, bool) { return int(v.number), v.card == integer || v.card == Zero }

func (v Value) index() (int, bool) {
	n, ok := v.Number()
	return n, ok && n < Slots
}

func (v Value) with(argument Value) Value {
	arguments := new([2]Value)
	if v.count > 0 {
		arguments[0] = v.arguments[0]
	}
	arguments[v.count] = argument
	return Value{arguments: arguments, card: v.card, count: v.count + 1}
}

// Text prints the value as the referee does, cut after limit characters. The whole could be astronomically long.
func (v Value) Text(limit int) string {
	text := v.print(nil, limit)
	return string(text[:min(len(text), limit)])
}

func (v Value) print(text []byte, limit int) []byte {
	if v.card == integer {
		return strconv.AppendInt(text, int64(v.number), 10)
	}
	text = append(text, cardNames[v.card]...)
	for i := 0; i < int(v.count) && len(text) < limit; i++ {
		text = append(v.arguments[i].print(append(text, '('), limit), ')')
	}
	return text
}

// size counts the value's cards and numbers, up to the limit.
func (v Value) size(limit int) int {
	size := 1
	for i := 0; i < int(v.count) && size < limit; i++ {
		size += v.arguments[i].size(limit - size)
	}
	return size
}
