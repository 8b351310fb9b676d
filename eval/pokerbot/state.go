package pokerbot

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dashgym/dashgym/env/poker"
	"github.com/dashgym/dashgym/internal/textfile"
)

// A state is the protocol's game_state.
type state struct {
	TournamentID   string   `json:"tournament_id"`
	GameID         string   `json:"game_id"`
	Round          int      `json:"round"`
	Players        []player `json:"players"`
	SmallBlind     int      `json:"small_blind"`
	BigBlind       int      `json:"big_blind"`
	Orbits         int      `json:"orbits"`
	Dealer         int      `json:"dealer"`
	CommunityCards []card   `json:"community_cards"`
	CurrentBuyIn   int      `json:"current_buy_in"`
	Pot            int      `json:"pot"`
	InAction       *int     `json:"in_action,omitempty"`
	MinimumRaise   *int     `json:"minimum_raise,omitempty"`
	BetIndex       *int     `json:"bet_index,omitempty"`
}

type player struct {
	ID        int    `json:"id"`
	Name      string `json:"name"`
	Version   string `json:"version"`
	Status    string `json:"status"`
	Stack     int    `json:"stack"`
	Bet       int    `json:"bet"`
	HoleCards []card `json:"hole_cards,omitzero"`
	AmountWon int    `json:"amount_won,omitempty"`
	TimeUsed  int64  `json:"time_used"`
}

type card struct {
	Rank string `json:"rank"`
	Suit string `json:"suit"`
}

var (
	rankNames = []string{"2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A"}
	suitNames = []string{"clubs", "diamonds", "hearts", "spades"}
)

func writeCards(cards []poker.Card) []card {
	written := []card{}
	for _, c := range cards {
		written = append(written, card{rankNames[c.Rank()], suitNames[c.Suit()]})
	}
	return written
}

// stateOf is what a seat is sent: a bet_request or, between hands, a showdown.
func stateOf(t *poker.Table, me int) state {
	s := state{
		TournamentID: "dashgym", Round: t.Round, SmallBlind: t.SmallBlind, BigBlind: 2 * t.SmallBlind,
		Orbits: t.Round / len(t.Seats), Dealer: t.Dealer, CommunityCards: writeCards(t.Board()), CurrentBuyIn: t.BuyIn(), Pot: t.Pot(),
	}
	if t.Asking >= 0 {
		s.InAction, s.MinimumRaise, s.BetIndex = &t.Asking, &t.MinimumRaise, &t.BetIndex
	}
	for i, seat := range t.Seats {
		p := player{
			ID: i, Name: fmt.Sprint("Seat ", i), Version: "dashgym", Status: "active", Stack: seat.Stack, Bet: seat.Bet, AmountWon: t.Won[i],
		}
		if seat.Out() {
			p.Status = "out"
		} else if seat.Folded {
			p.Status = "folded"
		}
		if t.Revealed[i] || i == me && t.DealtIn[i] {
			p.HoleCards = writeCards(t.Holes[i][:])
		} else if i == me {
			p.HoleCards = []card{}
		}
		s.Players = append(s.Players, p)
	}
	return s
}

// A request is the part of a bet_request that a policy needs. Other fields may hold anything.
type request struct {
	Players []struct {
		Status     string
		Stack, Bet int
		HoleCards  []card `json:"hole_cards"`
	}
	Dealer         int
	SmallBlind     int    `json:"small_blind"`
	MinimumRaise   int    `json:"minimum_raise"`
	CommunityCards []card `json:"community_cards"`
	InAction       *int   `json:"in_action"`
}

func readView(text string) (*poker.View, error) {
	var r request
	if err := textfile.Unmarshal([]byte(text), &r); err != nil {
		return nil, err
	}
	n := len(r.Players)
	if n < 2 || n > poker.MaxSeats || r.InAction == nil || min(*r.InAction, r.Dealer) < 0 || max(*r.InAction, r.Dealer) >= n {
		return nil, errors.New("the players, the dealer or in_action make no table")
	}
	v := &poker.View{Me: *r.InAction, Public: poker.Public{Dealer: r.Dealer, SmallBlind: r.SmallBlind, MinimumRaise: r.MinimumRaise}}
	amounts := []int{r.SmallBlind - 1, r.MinimumRaise, r.Players[v.Me].Stack - 1}
	for _, p := range r.Players {
		v.Seats = append(v.Seats, poker.Seat{Stack: p.Stack, Bet: p.Bet, Folded: p.Status != "active"})
		amounts = append(amounts, p.Stack, p.Bet)
	}
	if slices.Min(amounts) < 0 || slices.Max(amounts) > 1<<53 {
		return nil, errors.New("an amount of chips is out of range")
	}
	hole := r.Players[v.Me].HoleCards
	var cards []poker.Card
	for _, c := range slices.Concat(hole, r.CommunityCards) {
		rank, suit := slices.Index(rankNames, c.Rank), slices.Index(suitNames, c.Suit)
		if rank < 0 || suit < 0 {
			return nil, fmt.Errorf("%.10q is not a card", c)
		}
		cards = append(cards, poker.NewCard(rank, suit))
	}
	if len(hole) != 2 || !slices.Contains([]int{2, 5, 6, 7}, len(cards)) || poker.SetOf(cards...).Size() != len(cards) {
		return nil, errors.New("the cards make no hand")
	}
	v.Hole, v.Shown = [2]poker.Card(cards), copy(v.Cards[:], cards[2:])
	return v, nil
}
