#pragma once

struct Order {
  long id;
  char customer[100];
  Order *next;
  char note[80];
  int price;
};
