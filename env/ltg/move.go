package ltg

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dashgym/dashgym/internal/suggest"
)

// A Move applies a card to a slot's field, or the field to the card.
type Move struct {
	Left bool // the card is applied to the field
	Card Card
	Slot uint8
}

// Moves is how many different ones there are.
const Moves = 2 * int(cardCount) * Slots

// MoveNumbered returns one of the moves, which count from 0.
func MoveNumbered(n int) Move { return Move{n/Slots%2 == 0, Card(n / Slots / 2), uint8(n % Slots)} }

func (m Move) number() int {
	if m.Left {
		return int(m.Card)*2*Slots + int(m.Slot)
	}
	return (int(m.Card)*2+1)*Slots + int(m.Slot)
}

// String gives the move as records do: "1 CARD SLOT" or "2 SLOT CARD". The protocol has a line for each word.
func (m Move) String() string {
	if m.Left {
		return fmt.Sprintf("1 %v %d", m.Card, m.Slot)
	}
	return fmt.Sprintf("2 %d %v", m.Slot, m.Card)
}

// ParseMove reads what [Move.String] writes.
func ParseMove(text string) (Move, error) {
	words := strings.Fields(text)
	if len(words) != 3 || words[0] != "1" && words[0] != "2" {
		return Move{}, fmt.Errorf("%.40q is not a move: want 1 CARD SLOT or 2 SLOT CARD", text)
	}
	left, name, number := words[0] == "1", words[1], words[2]
	if !left {
		name, number = number, name
	}
	card := slices.Index(cardNames[:], name)
	if card < 0 {
		return Move{}, suggest.Unknown("card", name[:min(len(name), 40)], cardNames[:])
	}
	slot, err := strconv.ParseUint(number, 10, 8)
	if err != nil {
		return Move{}, fmt.Errorf("%.40q is not a slot: want 0 to %d", number, Slots-1)
	}
	return Move{left, Card(card), uint8(slot)}, nil
}
