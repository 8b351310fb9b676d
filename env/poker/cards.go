package poker

import (
	"fmt"
	"math/bits"
	"strings"
)

// A Card is 16 times its suit plus its rank, which runs from 0 for a two to 12 for an ace.
type Card uint8

const (
	rankLetters = "23456789TJQKA"
	suitLetters = "cdhs"
	ranks       = len(rankLetters)
	suits       = len(suitLetters)
)

// NewCard returns the card of a rank and of a suit: 0 to 3 for clubs, diamonds, hearts and spades.
func NewCard(rank, suit int) Card { return Card(suit<<4 | rank) }

// Rank is 0 for a two and 12 for an ace.
func (c Card) Rank() int { return int(c & 15) }

// Suit is 0 to 3 for clubs, diamonds, hearts and spades.
func (c Card) Suit() int { return int(c >> 4) }

// String gives the card as records do, such as "Th".
func (c Card) String() string { return string([]byte{rankLetters[c.Rank()], suitLetters[c.Suit()]}) }

func cardsText(cards []Card) string { return strings.Trim(fmt.Sprintf("%v", cards), "[]") }

func parseCards(text string) (cards []Card, err error) {
	for word := range strings.FieldsSeq(text) {
		rank, suit := strings.IndexByte(rankLetters, word[0]), strings.IndexByte(suitLetters, word[len(word)-1])
		if len(word) != 2 || rank < 0 || suit < 0 {
			return nil, fmt.Errorf("%.10q is not a card such as Th", word)
		}
		if cards = append(cards, NewCard(rank, suit)); SetOf(cards...).Size() < len(cards) {
			return nil, fmt.Errorf("%s comes twice", word)
		}
	}
	return cards, nil
}

// A Set of cards has a bit for each.
type Set uint64

// SetOf returns the set of the cards.
func SetOf(cards ...Card) (s Set) {
	for _, c := range cards {
		s |= 1 << c
	}
	return s
}

// Size is the number of cards.
func (s Set) Size() int { return bits.OnesCount64(uint64(s)) }

func (s Set) inSuit(suit int) uint16 { return uint16(s >> (16 * suit)) }
func (s Set) ranks() uint16          { return uint16(s | s>>16 | s>>32 | s>>48) }

// A Value orders hands: the higher wins.
type Value uint32

// The classes of hands.
const (
	highCard = iota
	pair
	twoPair
	trips
	straight
	flush
	fullHouse
	quads
	straightFlush
)

var classNames = []string{
	"high card", "a pair", "two pair", "three of a kind", "a straight", "a flush", "a full house", "four of a kind", "a straight flush",
}

func (v Value) class() int { return int(v >> 26) }

func value(class int, main, kickers uint16) Value {
	return Value(class)<<26 | Value(main)<<13 | Value(kickers)
}

// Value rates the best five of up to seven cards.
func (s Set) Value() Value {
	c, d, h, p := s.inSuit(0), s.inSuit(1), s.inSuit(2), s.inSuit(3)
	// Seven cards cannot hold a flush together with a full house or four of a kind.
	for _, suited := range [...]uint16{c, d, h, p} {
		if bits.OnesCount16(suited) < 5 {
			continue
		}
		if top := straightTop(suited); top != 0 {
			return value(straightFlush, top, 0)
		}
		return value(flush, highest(suited, 5), 0)
	}
	once, twice, thrice := c|d|h|p, c&d|h&p|(c|d)&(h|p), c&d&(h|p)|h&p&(c|d)
	switch four, top := c&d&h&p, straightTop(once); {
	case four != 0:
		return value(quads, four, highest(once&^four, 1))
	case thrice != 0 && twice&(twice-1) != 0:
		three := highest(thrice, 1)
		return value(fullHouse, three, highest(twice&^three, 1))
	case top != 0:
		return value(straight, top, 0)
	case thrice != 0:
		return value(trips, thrice, highest(once&^thrice, 2))
	case twice&(twice-1) != 0:
		pairs := highest(twice, 2)
		return value(twoPair, pairs, highest(once&^pairs, 1))
	case twice != 0:
		return value(pair, twice, highest(once&^twice, 3))
	}
	return value(highCard, highest(once, 5), 0)
}

// highest keeps the n highest ranks.
func highest(set uint16, n int) uint16 {
	for range bits.OnesCount16(set) - n {
		set &= set - 1
	}
	return set
}

// straightTop is 0 if the ranks hold no straight, and otherwise larger for a higher one.
func straightTop(set uint16) uint16 {
	s := set<<1 | set>>12 // an ace is low too
	return uint16(bits.Len16(s & (s >> 1) & (s >> 2) & (s >> 3) & (s >> 4)))
}
