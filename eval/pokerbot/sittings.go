package pokerbot

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/dashgym/dashgym/agents"
	"github.com/dashgym/dashgym/env/poker"
)

// maxSittings is how many are kept at least. The protocol does not say when a game is over.
const maxSittings = 1024

// sittings keep a player for each seat of each game, because a network with memory has to see a game's requests in turn.
type sittings struct {
	policy        agents.Policy
	mutex         sync.Mutex
	recent, older map[[sha256.Size]byte]*sitting
}

type sitting struct {
	view   poker.View
	player agents.Player
	round  float64
}

// act answers a request, of which the view has been read.
func (s *sittings) act(state string, view *poker.View) int {
	if s.policy.Network.Shape().Memory == 0 {
		return s.policy.Advise(view, view.Me).Act()
	}
	var game struct {
		Tournament any `json:"tournament_id"`
		ID         any `json:"game_id"`
		Round      float64
	}
	_ = json.Unmarshal([]byte(state), &game) // requests that name no game count as one
	key := sha256.Sum256(fmt.Appendln(nil, game.Tournament, game.ID, view.Me))

	s.mutex.Lock()
	defer s.mutex.Unlock()
	seat := s.recent[key]
	if seat == nil {
		if seat = s.older[key]; s.recent == nil || len(s.recent) >= maxSittings {
			s.older, s.recent = s.recent, map[[sha256.Size]byte]*sitting{}
		}
	}
	if seat == nil || game.Round < seat.round { // a new game, perhaps under an old name
		seat = &sitting{view: *view}
		seat.player = s.policy.Advise(&seat.view, view.Me)
	}
	s.recent[key], seat.view, seat.round = seat, *view, game.Round
	return seat.player.Act()
}
