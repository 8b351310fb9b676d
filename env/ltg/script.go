package ltg

import "slices"

// A script is a job of version 2 in the making. It compiles several terms in a row, each for the slots as those before
// it will leave them.
type script struct {
	Job
	side   *Side // in that state, but for the moves from done on
	survey *survey
	done   int
}

func (p *script) build(slot int, term Term, keep ...int) {
	if p.done < len(p.Moves) && p.side == p.me {
		p.side, p.survey.scratch = &p.survey.scratch, *p.me
	}
	for ; p.done < len(p.Moves); p.done++ {
		m := machine{me: p.side, foe: p.side, sign: 1} // only a job's last term does anything to the foe
		m.play(p.Moves[p.done])
	}
	part := compile(p.side, slot, term, append(keep, p.survey.keep...))
	p.Moves, p.needs = append(p.Moves, part.Moves...), append(p.needs, part.needs...)
}

// fetch is a term for the value in a slot.
func (p *script) fetch(slot int) Term {
	p.needs = append(p.needs, slot)
	return Apply(Get, Number(slot))
}

// run evaluates a term for its effect.
func (p *script) run(term Term, guards ...guard) {
	p.build(p.survey.bench, term)
	p.guards = guards
}

// revive starts the job by bringing back the dead among the slots, which keep their fields.
func (p *script) revive(slots ...int) {
	bench := p.survey.benchBeside(slots)
	for i, slot := range slots {
		if !p.me.alive(slot) && !slices.Contains(slots[:i], slot) {
			p.build(bench, Apply(Revive, Number(slot)), slots...)
		}
	}
	p.grace = len(p.Moves)
}

// index is a slot's number for a card that may well be wanted again. A long one is kept in a low slot.
func (p *script) index(n int) Term {
	if site := p.survey.site(1, false); steps(n) > 8 && site < registerCount &&
		!slices.ContainsFunc(p.me.Field[:registerCount], func(v Value) bool { return matches(Number(n), v, nil) }) {
		p.build(site, Number(n))
	}
	return Number(n)
}

func (s *survey) job(t task) Job {
	p := &script{Job: Job{me: s.me, foe: s.foe}, side: s.me, survey: s}
	switch t.verb {
	case impossible:
	case waiting:
		p.Moves = slices.Repeat([]Move{{true, I, uint8(s.bench)}}, 4)
	case resuming:
		p.revive(s.unfinished.needs...)
		p.Moves, p.needs, p.guards = append(p.Moves, s.unfinished.Moves...), s.unfinished.needs, s.unfinished.guards
	case attacking:
		payer := s.payer(t, None)
		p.run(Apply(Attack, Number(payer), Number(lastSlot-t.target), Number(t.amount)), living(t.target).ofFoe(), affords(payer, t.amount))
	case helping:
		payer := s.payer(t, t.target)
		p.run(Apply(Help, Number(payer), Number(t.target), Number(t.amount)), living(t.target), affords(payer, t.amount))
	case deccing:
		p.run(Apply(Dec, p.index(lastSlot-t.target)), living(t.target).ofFoe())
	case reviving:
		p.run(Apply(Revive, p.index(t.target)), dead(t.target))
	case erasing:
		p.run(Apply(Zombie, Number(lastSlot-t.target), I), dead(t.target).ofFoe())
	case running:
		p.runTool(t)
	case building:
		p.buildTool(sweepTool, t.amount, t.far)
	case arming:
		p.buildGun(t.far)
	case shooting:
		p.shoot(t)
	}
	return p.Job
}

// canResume reports whether the last macro was stopped only by the death of slots whose fields are still there.
func (s *survey) canResume() bool {
	j := &s.unfinished
	erased := func(slot int) bool { return !s.me.alive(slot) && s.me.Field[slot] == Value{} }
	return len(j.Moves) > 0 && len(j.needs) > 0 && j.guarded() && !slices.ContainsFunc(j.needs, erased) && s.me.Alive > len(j.needs)
}

// payer returns a slot that can pay the task's amount, if possible not the one that is named.
func (s *survey) payer(t task, avoid int) int {
	can := func(slot int) bool { return int(s.me.Vitality[slot]) > t.amount && slot != avoid }
	if i := slices.IndexFunc(firebreaks, can); i >= 0 && t.payer == gapPayer {
		return firebreaks[i]
	}
	payer := s.mine.richest
	for _, slot := range slices.Backward(quickSlots[:]) {
		spare := slot >= 3 && !slices.Contains(s.keep, slot)
		if can(slot) && (spare || t.payer == lowestPayer) {
			payer = slot
		}
	}
	return payer
}

// buildTool returns the slot in which the tool will be. It replaces one of another amount.
func (p *script) buildTool(t tool, amount int, far bool) int {
	s := p.survey
	slot := s.tools[t].slot
	switch {
	case slot != None && (!far || slot >= farSite):
		p.revive(slot)
	case t == sweepTool:
		slot = s.site(1, far) // the quickest slot is left for numbers, and for the gun's sight
	default:
		slot = s.site(2, false)
	}
	p.build(slot, t.term(Number(amount), Number(slot)))
	return slot
}

func (p *script) runTool(t task) {
	slot := p.buildTool(t.tool, t.amount, false)
	loop := t.tool.term(Number(t.amount), Number(slot))
	if slot != p.survey.bench { // where it is used up
		loop = p.fetch(slot)
	}
	p.build(p.survey.bench, Apply(loop, Number(t.start)), slot)
}

func (p *script) buildGun(far bool) {
	s := p.survey
	sweepSlot, sight, slot := s.tools[sweepTool].slot, s.site(0, far), s.site(1, far)
	payload := farPayload(Number(sweepSlot), Number(sight))
	if sweepSlot == sight+1 {
		payload = nearPayload(Number(sight))
	}
	p.build(s.site(0, false), payload)
	p.build(slot, gun(payload))
}

// shoot plants a zombie that runs the sweep. Without a gun it has to build a payload for this one shot.
func (p *script) shoot(t task) {
	s, index := p.survey, Number(lastSlot-t.target)
	if s.armed {
		p.build(s.sight, Number(t.start))
		p.build(s.bench, Apply(p.fetch(s.gun), index), s.sight)
		p.guards = []guard{{foes: true, slot: t.target, least: -1, most: 1}}
		return
	}
	sweep, slot := s.tools[sweepTool], s.site(0, false)
	payload := fetchedPayload(Number(sweep.slot), Number(t.start))
	if s.me.alive(sweep.slot) && sweep.slot < registerCount {
		payload = heldPayload(sweepTool.term(Number(sweep.amount), Number(sweep.slot)), Number(t.start))
	}
	p.build(slot, payload)
	p.build(s.bench, Apply(Zombie, index, p.fetch(slot)), slot)
	p.guards = []guard{dead(t.target).ofFoe()}
}
