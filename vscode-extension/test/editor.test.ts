// The packaged extension and the real server, in real VS Code. The scenarios run in this order.
import "./scenarios/heat";
import "./scenarios/edits";
import "./scenarios/contexts";
import "./scenarios/ports";
import "./scenarios/evictions";
import "./scenarios/stale";
import "./scenarios/waits";
import "./scenarios/data";
import "./scenarios/trials";
import "./scenarios/recording";
import "./scenarios/attribution";
import "./scenarios/deadEnds";
import "./scenarios/largeFile";
import "./scenarios/failures";
import "./scenarios/firstUse";
import "./scenarios/agents";
