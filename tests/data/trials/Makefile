CXXFLAGS = -O2 -g

app: app.o words.o
	$(CXX) $(CXXFLAGS) $^ $(LDFLAGS) -o $@

app.o words.o: words.h
