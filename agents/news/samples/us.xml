<?xml version="1.0" encoding="UTF-8"?>
<!-- Invented for rehearsals. No outlet or story here is real. -->
<rss version="2.0">
<channel>
<title>Sample search results</title>
<language>en-US</language>
<item>
  <title>Why Japan keeps a museum of lost umbrellas - Sample Tribune</title>
  <link>https://example.com/us/1</link>
  <pubDate>Sun, 29 Mar 2026 14:00:00 GMT</pubDate>
  <description><![CDATA[<a href="https://example.com/us/1">Why Japan keeps a museum of lost umbrellas</a> Sample Tribune]]></description>
  <source url="https://example.com">Sample Tribune</source>
</item>
<item>
  <title>Japan tests a night train with a library car - Example Post</title>
  <link>https://example.com/us/2</link>
  <pubDate>Wed, 01 Apr 2026 09:00:00 GMT</pubDate>
  <description><![CDATA[<a href="https://example.com/us/2">Japan tests a night train with a library car</a> Example Post]]></description>
  <source url="https://example.com">Example Post</source>
</item>
<item>
  <title>Tokyo bakery wins a prize for square croissants | Food - Placeholder Daily</title>
  <link>https://example.com/us/3</link>
  <pubDate>Wed, 01 Apr 2026 03:00:00 GMT</pubDate>
  <description><![CDATA[<a href="https://example.com/us/3">Tokyo bakery wins a prize for square croissants | Food</a> Placeholder Daily]]></description>
  <source url="https://example.com">Placeholder Daily</source>
</item>
<item>
  <title>Ohio town and its sister city in Japan swap mascots for a week - Sample Tribune</title>
  <link>https://example.com/us/4</link>
  <pubDate>Wed, 01 Apr 2026 11:00:00 GMT</pubDate>
  <description><![CDATA[<a href="https://example.com/us/4">Ohio town and its sister city in Japan swap mascots for a week</a> Sample Tribune]]></description>
  <source url="https://example.com">Sample Tribune</source>
</item>
<item>
  <title>A beginner’s guide to Japan’s station stamps - Example Post</title>
  <link>https://example.com/us/5</link>
  <pubDate>Fri, 27 Mar 2026 12:00:00 GMT</pubDate>
  <description><![CDATA[<a href="https://example.com/us/5">A beginner’s guide to Japan’s station stamps</a> Example Post]]></description>
  <source url="https://example.com">Example Post</source>
</item>
<item>
  <title>Japanese students fly a paper plane across a lake - Mock Science Weekly</title>
  <link>https://example.com/us/6</link>
  <pubDate>Tue, 31 Mar 2026 22:00:00 GMT</pubDate>
  <description><![CDATA[<a href="https://example.com/us/6">Japanese students fly a paper plane across a lake</a> Mock Science Weekly]]></description>
  <source url="https://example.com">Mock Science Weekly</source>
</item>
<item>
  <title>Japan’s smallest ferry gets a second seat - Placeholder Daily</title>
  <link>https://example.com/us/7</link>
  <pubDate>Wed, 01 Apr 2026 06:00:00 GMT</pubDate>
  <description><![CDATA[<a href="https://example.com/us/7">Japan’s smallest ferry gets a second seat</a> Placeholder Daily]]></description>
  <source url="https://example.com">Placeholder Daily</source>
</item>
</channel>
</rss>
