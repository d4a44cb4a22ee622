case 1:
  sink = 6;
  break;
case 2:
  sink = sink * 7;
  break;
