package ltg

import "fmt"

// A task is a macro of version 2 with its choices worked out for one position. The zero task cannot be done.
type task struct {
	verb   verb
	tool   tool
	payer  payer
	far    bool // build it out of the way
	target int  // a slot of either side
	start  int  // of a loop's counter
	amount int
}

type verb uint8

const (
	impossible verb = iota
	waiting
	resuming
	attacking
	helping
	deccing
	reviving
	running // a tool, which is built first if need be
	building
	arming
	shooting
	erasing
)

// A payer says which of the slots that can pay does.
type payer uint8

const (
	lowestPayer payer = iota // the quickest to name, which is then easy to kill
	sparePayer               // the quickest above the slots that programs are built in
	gapPayer                 // one of the firebreaks
)

var payerNames = [...]string{"the lowest", "a spare", "a gap"}

// A choice is a macro of version 2.
type choice struct {
	name string
	task func(s *survey) task
}

// A picker chooses a slot, or None.
type picker struct {
	name string
	slot func(s *survey) int
}

var (
	foeTargets = [...]picker{
		{"the highest", func(s *survey) int { return s.breach }},
		{"the lowest", func(s *survey) int { return s.theirs.lowest }},
		{"the lowest sturdy", func(s *survey) int { return s.theirs.lowestSturdy }},
		{"the busiest", func(s *survey) int { return s.theirs.busiest }},
		{"the latest", func(s *survey) int { return s.latest }},
		{"the richest", func(s *survey) int { return s.theirs.richest }},
	}
	frailTargets = [...]picker{
		{"the highest", func(s *survey) int { return s.theirs.highestFrail }},
		{"the lowest", func(s *survey) int { return s.theirs.lowestFrail }},
		foeTargets[3], foeTargets[4],
	}
	deadTargets = [...]picker{
		{"the lowest", func(s *survey) int { return s.mine.lowestDead }},
		{"the highest", func(s *survey) int { return s.mine.highestDead }},
		{"the busiest", func(s *survey) int { return s.mine.busiestDead }},
		{"the gun", func(s *survey) int {
			if s.gun != None && s.me.alive(s.gun) {
				return s.sight
			}
			return s.gun
		}},
	}
	ownTargets = [...]picker{
		{"the highest", func(s *survey) int { return s.mine.highest }},
		{"the lowest", func(s *survey) int { return s.mine.lowest }},
		{"the busiest", func(s *survey) int { return s.mine.busiest }},
	}
	pumpTargets = [...]picker{
		ownTargets[0],
		{"the lowest", func(s *survey) int { return s.me.Lowest(leastPumped, maxNumber) }},
		{"the richest", func(s *survey) int { return s.mine.richest }},
	}
	shotNames = [shotCount]string{"for the most", "for speed", "at the lowest", "past the gaps", "at the busiest"}
	aimNames  = [...]string{"for the most", "for the lowest"}
)

// leastPumped is the least vitality that gains anything by helping itself with a round amount.
const leastPumped = 13

// choices are the network's actions in version 2.
var choices = listChoices()

func choiceNames() (names []string) {
	for _, c := range choices {
		names = append(names, c.name)
	}
	return names
}

func listChoices() (all []choice) {
	add := func(task func(s *survey) task, format string, arguments ...any) {
		all = append(all, choice{fmt.Sprintf(format, arguments...), task})
	}
	add(func(*survey) task { return task{verb: waiting} }, "wait")
	add(func(s *survey) task { return when(s.canResume(), task{verb: resuming}) }, "revive and resume")
	for _, target := range foeTargets {
		for hard, how := range [...]string{"enough", "hard"} {
			for p, whose := range payerNames {
				add(func(s *survey) task { return s.attack(target.slot(s), hard == 1, payer(p)) }, "attack %s, %s, from %s", target.name, how, whose)
			}
		}
	}
	for _, target := range frailTargets {
		add(func(s *survey) task { return s.dec(target.slot(s)) }, "dec %s", target.name)
	}
	for _, target := range deadTargets {
		add(func(s *survey) task {
			slot := target.slot(s)
			return when(slot != None && !s.me.alive(slot), task{verb: reviving, target: slot})
		}, "revive %s", target.name)
	}
	for _, target := range ownTargets {
		for _, p := range [...]payer{sparePayer, gapPayer} {
			add(func(s *survey) task { return s.help(target.slot(s), p) }, "help %s from %s", target.name, payerNames[p])
		}
	}
	for _, target := range pumpTargets {
		add(func(s *survey) task { return s.pump(target.slot(s)) }, "pump %s", target.name)
	}
	add((*survey).grow, "grow loop")
	add(func(s *survey) task { return loop(incTool, 0, aim{s.mine.lowestFrail, 1}) }, "inc loop")
	for i, name := range aimNames {
		add(func(s *survey) task { return loop(decTool, 0, s.decs[i]) }, "dec loop %s", name)
		add(func(s *survey) task { return loop(reviveTool, 0, s.revives[i]) }, "revive loop %s", name)
		for v, weight := range [...]string{"light", "heavy"} {
			add(func(s *survey) task { return loop(volleyTool, s.volleys[v].amount, s.volleys[v].aims[i]) }, "%s volley %s", weight, name)
		}
	}
	add(func(s *survey) task { return s.buildSweep(s.greatestAmount, false) }, "build a sweep for the most")
	add(func(s *survey) task { return s.buildSweep(s.leastAmount, false) }, "build a light sweep for the most")
	add(func(s *survey) task { return s.buildSweep(s.greatestAmount, true) }, "build a far sweep for the most")
	for _, target := range [...]picker{foeTargets[2], foeTargets[5]} {
		add(func(s *survey) task { return s.buildSweep(s.fitting(target.slot(s)), false) }, "build a sweep for %s", target.name)
	}
	add(func(s *survey) task { return s.buildGun(false) }, "build a gun")
	add(func(s *survey) task { return s.buildGun(true) }, "build a far gun")
	for i, name := range shotNames {
		add(func(s *survey) task { return s.shoot(s.shots[i], s.door) }, "shoot %s", name)
		add(func(s *survey) task { return s.shoot(s.shots[i], s.theirs.busiestDead) }, "shoot %s, erasing", name)
	}
	add(func(s *survey) task {
		return when(s.theirs.busiestDead != None, task{verb: erasing, target: s.theirs.busiestDead})
	}, "erase the busiest")
	return all
}

func when(possible bool, t task) task {
	if !possible {
		return task{}
	}
	return t
}

func loop(t tool, amount int, a aim) task {
	return when(a.start != None, task{verb: running, tool: t, amount: amount, start: a.start})
}

// attack pays enough to kill in one blow, or else in two. A hard one pays all that a fresh slot can, or more if that
// is needed.
func (s *survey) attack(target int, hard bool, p payer) task {
	if target == None || !s.foe.alive(target) {
		return task{}
	}
	need, most, amount := lethal(s.foe.Vitality[target]), s.mine.most-1, 0
	if hard {
		most = min(most, max(2*need, startVitality-1))
	} else if amount = s.amount(need, most, false); amount == 0 {
		amount = s.amount((need+1)/2, most, false)
	}
	if amount == 0 {
		amount = s.amount(most/2+1, most, true)
	}
	return when(amount > 1, task{verb: attacking, target: target, amount: amount, payer: p})
}

func (s *survey) dec(target int) task {
	return when(target != None && s.foe.alive(target) && s.foe.Vitality[target] <= frail, task{verb: deccing, target: target})
}

func (s *survey) help(target int, p payer) task {
	most := min(s.mine.most, startVitality) - 1
	amount := s.amount(most/2+1, most, true)
	return when(target != None && amount > 1 && s.me.Vitality[target] <= maxNumber/2, task{verb: helping, target: target, amount: amount, payer: p})
}

// selfHelp returns the amount with which a tool has slots of this vitality help themselves, or 0.
func (s *survey) selfHelp(t tool, vitality int) int {
	if vitality < leastPumped || vitality > maxNumber*3/4 {
		return 0
	}
	if built := s.tools[t].amount; built < vitality && built > vitality/16 {
		return built
	}
	return s.amount(max(leastPumped-1, vitality/2), vitality-1, true)
}

func (s *survey) pump(target int) task {
	if target == None {
		return task{}
	}
	amount := s.selfHelp(pumpTool, int(s.me.Vitality[target]))
	return when(amount > 0, loop(pumpTool, amount, aim{start: target}))
}

// grow raises the lowest run of slots that have the commonest vitality.
func (s *survey) grow() task {
	amount := s.selfHelp(growTool, s.mine.common)
	if amount == 0 {
		return task{}
	}
	return loop(growTool, amount, aim{start: s.me.Lowest(s.mine.common, s.mine.common)})
}

// fitting returns an amount with which a sweep kills the foe's slot, or 0.
func (s *survey) fitting(target int) int {
	if target == None {
		return 0
	}
	vitality := s.foe.Vitality[target]
	if built := s.tools[sweepTool].amount; kills(built, vitality) {
		return built
	}
	return s.amount((int(vitality)+1)/2, int(vitality), false)
}

func (s *survey) buildSweep(amount int, far bool) task {
	built := s.tools[sweepTool]
	return when(amount > 0 && (amount != built.amount || far && built.slot < farSite) && s.me.Alive > 2, task{verb: building, amount: amount, far: far})
}

func (s *survey) buildGun(far bool) task {
	return when(s.tools[sweepTool].slot != None && (!s.armed || far && s.gun < farSite) && s.me.Alive > 3, task{verb: arming, far: far})
}

func (s *survey) shoot(a aim, door int) task {
	return when(a.start != None && s.open(door), task{verb: shooting, target: door, start: a.start})
}
