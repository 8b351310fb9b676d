-- Runs the player in arg[1] in the real interpreter. Each line of input is a field; each move is printed.
local things = {}
game = {}
function game.params() return 1, 5000, 3 end
function game.status(i) return things[100 + i].x, things[100 + i].y, 0 end
function game.move(_, x, y) print(string.format('%.17g %.17g', x, y)) end
function game.count(...) return #game.find(...) end

function game.find(x, y, reach, filter)
  local found = {}
  for _, t in ipairs(things) do
    local dist = math.sqrt((t.x - x) * (t.x - x) + (t.y - y) * (t.y - y))
    if dist <= reach and filter == (t.player == 0 and 'f' or 'r') then
      found[#found + 1] = {x = t.x, y = t.y, player = t.player, dist = dist}
    end
  end
  table.sort(found, function(a, b) return a.dist < b.dist end)
  return found
end

local allowed = {game = game, math = math, ipairs = ipairs, type = type, tonumber = tonumber, unpack = unpack}
setfenv(assert(loadfile(arg[1])), allowed)()
for line in io.lines() do
  things = {}
  for x, y in line:gmatch('(%S+) (%S+)') do
    things[#things + 1] = {x = tonumber(x), y = tonumber(y), player = math.max(0, math.floor((#things - 100) / 3) + 1)}
  end
  allowed.tick()
  assert(collectgarbage('count') < 10 * 1024, 'over the memory limit')
end
